"""How each kind of content is laid out for reading."""
