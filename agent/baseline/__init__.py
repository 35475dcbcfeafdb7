"""The planner that follows fixed rules."""
