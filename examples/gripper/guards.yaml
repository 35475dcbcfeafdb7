guards:
  holding: {part: gripper, is: closed, for: [drive], reason: Need to close gripper}
