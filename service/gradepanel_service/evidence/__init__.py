"""Where the model looked: drawn by a child process when first asked for, and then kept."""
