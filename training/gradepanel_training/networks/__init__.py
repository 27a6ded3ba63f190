"""The heads, as torch modules. Axes: B cases, N tiles, F features, M members, K latents, A answers."""
