"""The HTTP service: API, job queue, records and metrics. Its Python interface is internal."""
