"""From a slide file to tiles: opening, scale, tissue, the grid and reading."""
