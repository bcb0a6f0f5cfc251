"""Hosts, links and the protocols between them."""
