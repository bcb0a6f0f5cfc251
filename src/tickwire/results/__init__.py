"""The results of a run, their files, and their tables for the terminal."""
