"""The evidence from draws of the posterior, and the diagnostics of their chains.

Throughout, d is the number of parameters. A row's `weight` is the number of steps for which the
chain stayed there, or its importance weight.

The accuracy measured on benchmarks/chain_problems.py is not a held-out test of the constants that
were tuned on it.
"""
