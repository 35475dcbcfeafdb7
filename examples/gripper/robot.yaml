# curiosity-bt run --config examples/gripper --planner baseline --require 'at x_m=1 y_m=1; gripper state=open'
robot:
  profile: diff_drive
  parts:
    gripper:
      joints: [finger_joint]
      poses: {open: [0.04], closed: [0]}
      commands: {open: gripper/open, closed: gripper/close}  # std_srvs/Empty or Trigger
      tolerance_rad: 0.005
