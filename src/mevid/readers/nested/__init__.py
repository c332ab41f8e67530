"""The runs of nested samplers."""
