"""Readers of sequential Monte Carlo output."""
