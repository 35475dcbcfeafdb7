"""The py_trees leaves: capture and score, mast, move, conditions."""
