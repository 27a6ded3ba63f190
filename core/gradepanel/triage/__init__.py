"""From a head's opinions to the figures and the flag. Pure functions of arrays."""
