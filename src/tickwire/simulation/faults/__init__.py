"""Fault schedules: what befalls a model and when, as plain data."""
