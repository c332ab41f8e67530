"""Readers of MCMC output."""
