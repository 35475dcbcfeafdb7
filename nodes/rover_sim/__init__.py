"""The rover_sim node."""
