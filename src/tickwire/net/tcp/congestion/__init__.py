"""Congestion controls: the interface, and the six that are built in."""
