"""Switched full-duplex Ethernet."""
