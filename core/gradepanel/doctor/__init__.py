"""Whether this install and this machine can grade. Nothing here needs the train extra."""
