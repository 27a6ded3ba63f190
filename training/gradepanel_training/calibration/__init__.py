"""Fitting everything that lies between a head and the flag, on cases that the head never learnt from."""
