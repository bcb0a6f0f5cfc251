"""Routing tables, automatic routes and routing protocols."""
