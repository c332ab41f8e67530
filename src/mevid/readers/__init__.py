"""Readers: each turns one format into `Runs`. `formats` has the list of them."""
