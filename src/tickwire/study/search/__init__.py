"""The search for faults under which an invariant fails."""
