"""How the desk and its models are doing, measured by the pathologists' blind reads."""
