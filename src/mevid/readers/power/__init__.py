"""Runs at several powers of the likelihood: path sampling, stepping stones, parallel tempering."""
