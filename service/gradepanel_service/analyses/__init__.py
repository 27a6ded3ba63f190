"""One case run through one bundle, from submission to the stored verdict."""
