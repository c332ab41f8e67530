"""The numerics: one file per method, arrays in and arrays out, no input or output."""
