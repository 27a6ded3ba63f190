"""Cases and their slides: receiving the files and keeping them."""
