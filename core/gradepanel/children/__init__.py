"""Child processes for work that may crash or hang, such as decoding a slide.

They are not from `multiprocessing`, which would run a user's script a second time or fork its CUDA state, and
which unpickles whatever a child sends.
"""
