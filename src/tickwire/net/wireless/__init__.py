"""Radios, the medium between them, and MACs."""
