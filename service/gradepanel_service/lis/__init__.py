"""Every way out to a laboratory information system."""
