# What the model is told. The first four texts, with the rules, are the same in every request of a
# mission and come first, so that a server can cache them. They take the placeholders of rules.yaml.
prompts:
  role: >-
    You steer the Curiosity rover. Each turn you choose one subtree; a behavior tree runs it and
    reports what was measured. Work out causes from that feedback.
    Reply with one JSON object:
    {"observation": what the feedback shows, "hypothesis": the cause you believe in and your current subgoal,
    "choice": {"subtree": its name, then each of its parameters}}.
    Write a sentence or two for each text, in the language of the goal.
  catalogue: Costs are in brackets. Each metre travelled adds {travel_cost_per_m}.
  cautions: >-
    Only these subtrees exist. You get {feedback}. Brightness may depend on where the rover is
    and on where the camera points. There is no reverse.
  error_handling: >-
    A refused or failed subtree comes back with its reason, and the mission goes on. The same choice in the
    same state is refused again. If the goal is out of reach, finish with give_up and say why.
  # These two join the cautions: the first always, and the second if a decision may hold several steps.
  search: Before you give up a search, try the directions that are in reach, behind the rover too.
  plans: >-
    Beside "choice", "then" may list further choices. They run in order, until one fails or is refused.

  # One of these follows the goal, by its kind.
  goal_survey: The mission succeeds by itself at the first passing capture.
  goal_question: This is a question. Answer it from a status report; nothing can move.
  goal_free: Finish when the goal is met.
  goal_checked: The mission succeeds by itself once measurements show that the goal is met.

  # This asks for the model's own checks, in the first request only. The forms follow it. null asks for none.
  checks: >-
    In this first reply, add "require": a list of checks that together say when the goal is met, or [] if
    none can. Code measures them, and you cannot change them later. visited and pictures count in the
    order written. Write each as NAME KEY=VALUE, such as "at x_m=1 y_m=-2". Keys in brackets are optional.

  # With agent.passes 2, these close the first request and the second.
  think: Do not choose yet. In 1 to 4 lines of plain text, with no JSON, say what you see and what may cause it.
  choose: Given that thought, reply now with the JSON object.

  # This follows the reason why a reply was rejected.
  retry: Reply again, and mend that.

# The goals that are more than free text. Case, character width, quotes and closing punctuation are ignored.
goals:
  survey:
    - 地面のテクスチャを調査して
    - 地面のテクスチャを調査してください
    - Survey the ground texture
  question:
    - 現在のローバーの状態を教えて
    - 現在のローバーの状態を教えてください
    - Report the rover's current status
