"""What an operator can tell a mission: a choice, a ruling, steering, and Ctrl-C."""
