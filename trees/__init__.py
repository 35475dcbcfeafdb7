"""The subtree catalogue, steps, and the supervisor tree."""
