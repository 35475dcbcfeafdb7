"""Goals, the course of a mission, the one runner, plugins and replay."""
