# ros2 launch curiosity_bt bt_demo.launch.py goal:=none config_dir:=examples/two_robots/robot2
robot:
  profile: diff_drive
  namespace: robot2
sim:
  start_y_m: 2.0
