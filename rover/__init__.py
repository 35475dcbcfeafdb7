"""Measured state, commands, and the `Rover` protocol."""
