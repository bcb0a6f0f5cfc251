"""Time, the scheduler, random streams and units."""
