"""`diagnose`: what happened to a training run, from the plain results of several kinds."""
