"""The visualizer node."""
