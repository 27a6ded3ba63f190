"""An exported fp32 encoder turned into an fp16 or int8 one, and checked against it."""
