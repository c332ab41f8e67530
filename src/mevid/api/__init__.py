"""The Python functions. They take and return plain Datasets, and never change their arguments."""
