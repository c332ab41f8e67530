"""log Z along a ladder of temperatures, from annealing, exchange Monte Carlo or SMC."""
