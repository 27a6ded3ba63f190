"""The bundles that the service offers."""
