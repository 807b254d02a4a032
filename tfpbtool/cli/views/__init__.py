"""How each type of result is laid out. A command returns its result in one of these views."""
