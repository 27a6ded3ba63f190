"""The log, on stderr."""

import logging


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("gradepanel_service").setLevel(logging.INFO)
    # Its warnings quote from the malformed headers, where the client's file name stands.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
