"""Places, zones, the footprint and routes: pure geometry."""
