"""The evidence from draws of the posterior, and the diagnostics of their chains."""
