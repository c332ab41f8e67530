"""Each job from start to finish. The command and the Python function both call these."""
