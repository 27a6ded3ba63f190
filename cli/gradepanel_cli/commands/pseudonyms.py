import sys

from gradepanel_cli.database import open_service_database


def pseudonyms() -> None:
    """Read patient keys, one a line, and print the name that exports give to each."""
    from gradepanel_service.auth.audit_log import COMMAND_LINE
    from gradepanel_service.insights.cohorts.pseudonyms import look_up_pseudonyms

    for name in look_up_pseudonyms(open_service_database(), COMMAND_LINE, sys.stdin.read().splitlines()):
        print(name)
