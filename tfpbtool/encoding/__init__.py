"""Bytes to messages and back, and splicing a change into the bytes that were there."""
