"""The export of blind reads for training."""
