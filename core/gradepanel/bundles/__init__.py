"""A trained model as one self-contained folder."""
