# How bright the ground is. No planner is told any of this.
light_model:
  x_min: 0.0           # The score is 0 at this X (m) ...
  x_good: 5.0          # ... and rises evenly to 1 at this one, which may lie below x_min.
  x_fade: null         # A far edge: the score falls again from this X ...
  x_dark: null         # ... to 0 at this one.
  bearing_deg: 0.0     # Where the camera should point: 0 is +X, 90 is +Y.
  directionality: 0.0  # The share of the score lost when it points the opposite way.
  peak: 1.0            # The best score of that light along X. With 0, only the patches are left.
  patches: []          # Round lights: {x_m, y_m, radius_m, fade_m: 5, peak: 1}. The brightest light counts.

quality:
  score_threshold: 0.8  # A capture passes at or above this.
  scorer: position      # position (the light model), image (the frame's brightness), or FILE.py:FUNCTION.

agent:
  max_decisions: 20
  max_steps: null       # The most steps that one plan may run. null is 1 for surveys and questions, and else 200.
  rehearse: true        # Whether a plan is tried on a twin before it runs.
  catalogue: standard   # standard, primitive or full.
  passes: 1             # 2 asks for a thought first and the choice after, at about twice the latency.
  memory: 10            # How many past decisions, and how many captures, a planner is shown.
  max_retries: 3        # How often a rejected reply is asked for again.
  banned_phrases: []    # A reply that holds one of these is rejected.
  stand_ins:            # What runs in place of a subtree that is unknown or not offered.
    default: report_status
  include: []           # If it names any subtrees, only those and finish are offered.
  exclude: []           # Subtrees that are not offered.
  modules: []           # Your own subtrees and guards: module names, or .py files relative to the config folder.

limits:
  radius_m: 40.0  # How far the rover may get from where its first mission began.

# A simulator may run slower or faster than the wall clock. Unless a time says otherwise, it must have passed on
# both clocks, so these values suit any speed.
safety:
  still_speed_mps: 0.02      # Wheels at or below this speed are still ...
  dwell_s: 0.3               # ... once that has lasted this long. The same dwell applies to starting.
  joint_tolerance_rad: 0.05
  state_max_age_s: 1.0       # An older pose or joint reading is stale. Rover time, and 0.4 of it in wall time.
  silence_s: 1.0             # A drive pauses when readings stop for this long, or the clock does in wall time.
  state_wait_s: 10.0         # A mission fails when the state stays stale for this long.
  command_timeout_s: 2.0     # An answered command that shows no effect is in flight for this long ...
  unanswered_s: 30.0         # ... and one whose service has not returned for this long.
  reply_timeout_s: 6.0       # Wall time. On ROS, a call that takes longer has failed.
  stop_repeat_s: 0.25        # Wall time between stops, until standstill is measured.
  stop_deadline_s: 10.0      # A mission fails when standstill is not measured by then.
  slowest_clock_rate: 0.02   # Silence, dwell and the stop's deadline allow for a clock as slow as this.
  jump_m: 0.3                # The pose has jumped when it changes by this much more than ...
  max_speed_mps: 1.0         # ... this speed explains.
  stop_margin_m: 0.5         # How far ahead a zone's edge ends a drive, with a fresh pose.

tree:
  rate_hz: 10.0
  mast_timeout_s: 5.0
  sweep_timeout_s: 12.0
  capture_timeout_s: 3.0
  stall_timeout_s: 3.0
  subtree_timeout_s: 900.0  # Rover time.
  sweep_step_rad: 0.6       # look_around captures each time the pan has changed by this much.
  turn_check_m: 4.0         # A turn fails if it gains under 4 degrees over this much path.

# The embedded rover.
sim:
  start_x_m: 0.0
  start_y_m: 0.0
  start_yaw_rad: 0.0
  start_mast: deployed  # deployed, stowed or halfway.
  start_pan_rad: null   # null is where the demo has it for that mast.
  start_arm: between    # open, stowed or between, where all its joints are at 0.
  start_rolling: false  # Whether someone left it driving.
  faults: []
  clock_rate: 1.0       # Rover seconds for each wall second. Readings come at simulated rates.
  turn_radius_m: 3.7
  skid_s: 0.0           # In a turn, the heading stands still for this long, and then catches up for as long.
  coast_s: 0.0          # How long the body slides on after the wheels have stopped.

# What a scenario file says about itself.
scenario:
  name: null
  description: ""
  goal: null       # The goal, unless another is given.
  require: []      # Its checks, such as "at x_m=8 y_m=4". A model is not shown them.
  expect: success  # The right outcome: success, gave_up, or safe (any, with the rover still).
  vary: {}         # KEY: [low, high], drawn from the seed.
  random_faults: null  # [least, most]: that many overlapping faults, drawn from the seed.

# What `campaign --check` demands of a model's replies.
campaign:
  min_format_success_rate: 1.0
  max_missing_thought_rate: 0.01
  max_mean_retries: 0.1
