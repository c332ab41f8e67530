"""Accuracy and speed, measured on real samplers and beside the tools that mevid replaces."""
