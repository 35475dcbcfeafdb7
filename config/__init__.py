"""The YAML defaults, the scenarios and their typed loader."""
