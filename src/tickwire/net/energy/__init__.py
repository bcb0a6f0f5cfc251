"""Batteries, what drains them and what charges them."""
