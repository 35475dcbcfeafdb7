# Every ROS name that the nodes use.
topics:
  capture_image: /capture/image_raw/compressed
