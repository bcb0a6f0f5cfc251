"""A module a command: NAME.py defines the function NAME, and imports heavy things inside it."""
