"""The statistics that both a validation and the running service report, as pure functions of arrays."""
