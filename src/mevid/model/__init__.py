"""The data model: runs, their variables and kinds, findings, provenance and identity."""
