"""The `curiosity-bt` command and the console."""
