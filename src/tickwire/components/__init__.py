"""Components, their parameters and their lifecycle."""
