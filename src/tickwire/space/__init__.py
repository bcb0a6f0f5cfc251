"""Positions, mobility and the neighbour grid, for rounds and radios alike."""
