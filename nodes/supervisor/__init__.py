"""The supervisor node."""
