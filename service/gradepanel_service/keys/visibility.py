"""Whose records a caller may see."""

from typing import Any

from sqlalchemy import ColumnElement, true

from gradepanel_service.keys.tables import Account


def visible_to(caller: Account, table: Any) -> ColumnElement[bool]:
    """For any table with an `account_number`. A row that has none, a shadow's, is for administrators."""
    condition: ColumnElement[bool] = true()
    if caller.role == "pathologist":
        condition = table.account_number.is_not(None)
    elif caller.role != "admin":
        condition = table.account_number == caller.number
    return condition
