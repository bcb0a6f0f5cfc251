"""Graphs in files, for networks and for topologies alike."""
