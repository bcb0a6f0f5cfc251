"""Runs a model and gathers its results."""
