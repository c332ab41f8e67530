"""The evidence from power posteriors, whose densities are prior * likelihood^power.

A stone holds the log likelihoods of the draws at one power, in the order of time. Throughout, the
powers rise.

The constants were tuned on those problems in benchmarks/power_problems.py that are not held out.
"""
