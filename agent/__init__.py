"""The planners, and the runner that asks them."""
