"""Where the model looked, and what its map finds there."""
