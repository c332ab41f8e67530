"""What a weighted sample says of the parameters."""
