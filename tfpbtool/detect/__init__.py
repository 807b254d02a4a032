"""Which message type and encoding a file has. A file does not say, so this weighs evidence."""
