"""Distributed algorithms in synchronous rounds, on a graph that changes."""
