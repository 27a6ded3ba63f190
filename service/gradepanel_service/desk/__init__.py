"""The page on which a pathologist reads, discusses and signs one case."""
