"""From tiles to a bag: the device, the encoder and the pipeline that feeds it."""
