import re
import sys

import typer

from gradepanel_cli.database import open_service_database


def pseudonyms() -> None:
    """Read patient keys, one a line in UTF-8, and print the name that exports give to each."""
    from gradepanel_service.auth.audit_log import COMMAND_LINE
    from gradepanel_service.insights.cohorts.pseudonyms import look_up_pseudonyms

    lines = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace").splitlines()
    keys = [_key_on(line.strip(), number) for number, line in enumerate(lines, 1)]
    for name in look_up_pseudonyms(open_service_database(), COMMAND_LINE, keys):
        print(name)


def _key_on(line: str, number: int) -> str:
    """A key that is misread gets another name, and its patient would go unrecognised."""
    if re.search("[\0\ufffd]", line):
        raise typer.BadParameter(f"Line {number} is not UTF-8. In Excel, save the column as CSV UTF-8.")
    if quoted := re.fullmatch('"((?:[^"]|"")*)"', line):
        return quoted[1].replace('""', '"')
    if re.search('[",;\t]', line):
        raise typer.BadParameter(f"Line {number} has several columns. Give one, or put the key in quotes.")
    return line
