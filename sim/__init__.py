"""The embedded rover, with its camera, light model and faults."""
