"""Watches and steers a simulation from a browser or a notebook."""
