"""The adapter node."""
