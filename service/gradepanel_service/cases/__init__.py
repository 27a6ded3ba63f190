"""Cases from submission to signature or erasure. `lifecycle.py` has their states and transitions."""
