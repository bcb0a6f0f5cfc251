"""Addresses and routes as INET's configurators and routing files give them."""
