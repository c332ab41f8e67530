"""Gathering runs into one dataset: reading them in parallel, labelling and merging them."""
