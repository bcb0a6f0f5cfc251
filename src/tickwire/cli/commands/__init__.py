"""A module or package a command: NAME defines the function NAME."""
