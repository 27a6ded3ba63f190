"""`train` and `calibrate`, and the parts of the bundle that they write."""
