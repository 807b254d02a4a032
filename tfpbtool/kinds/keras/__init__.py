"""Keras's files: `.keras`, `.weights.h5`, sharded weights, and the older `.h5`."""
