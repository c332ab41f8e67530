"""The evidence of a fit from new evaluations of f, made in a few dozen batches.

Evaluation proves which groups of parameters can swap places, a search finds the minima, and
adaptive importance sampling integrates around them. Points are in the unit cube throughout.
"""
