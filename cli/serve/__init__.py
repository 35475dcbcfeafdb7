"""Serves the live page."""
