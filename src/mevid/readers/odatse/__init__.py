"""Readers of ODAT-SE's output: a lone fx.txt, or a whole run folder."""
