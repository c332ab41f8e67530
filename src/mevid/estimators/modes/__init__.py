"""Where the mass of a posterior lies: its modes, their mirror images, and which runs saw them."""
