"""Brings stored configs, runs and campaigns up to date as they are read. It works on plain values."""
