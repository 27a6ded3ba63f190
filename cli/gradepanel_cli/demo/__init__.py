"""The whole path on simulated slides: train, serve, and post slides over HTTP."""
