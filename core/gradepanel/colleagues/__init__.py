"""A rater whom a Latent Doctor Model never met: their place among its raters, and their likely grade."""
