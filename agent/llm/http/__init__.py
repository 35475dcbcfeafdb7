"""Requests to a Chat Completions server."""
