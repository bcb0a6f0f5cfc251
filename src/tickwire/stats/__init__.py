"""Counters, series, flows and the packet ledger."""
