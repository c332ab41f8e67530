"""The evidence from draws of the posterior, and the diagnostics of their chains.

Throughout, d is the number of parameters. A row's `weight` is the number of steps for which the
chain stayed there, or its importance weight.

The constants were tuned on those problems in benchmarks/ that are not marked as held out.
"""
