# ros2 launch curiosity_bt bt_demo.launch.py goal:=none config_dir:=examples/two_robots/robot1
robot:
  profile: diff_drive
  namespace: robot1
