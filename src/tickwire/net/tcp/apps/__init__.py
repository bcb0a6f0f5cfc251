"""Applications that run over TCP."""
