"""Many runs of one model: sweeps, fault search and training."""
