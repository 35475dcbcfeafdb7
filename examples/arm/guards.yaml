# curiosity-bt run --config examples/arm
guards:
  arm_stowed: {part: arm, is: stowed, for: [drive], reason: Need to close arm}
