"""Ad hoc on-demand distance vector routing (RFC 3561)."""
