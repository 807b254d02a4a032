"""Paths, values and edits on any message."""
