"""A reader among the raters of a Latent Doctor Model. Nothing here votes or changes a flag."""
