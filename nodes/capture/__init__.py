"""The capture node."""
