"""From accounts to the rater names of a cohort."""

from collections.abc import Collection, Mapping

from gradepanel.cohorts.table import rater_key
from gradepanel_service.auth.accounts.passwords import fold_name
from gradepanel_service.infra.problems import invalid


def name_raters(
    readers: Collection[str], accounts: Collection[str], asked: Mapping[str, str]
) -> dict[str, str]:
    """Give each account its rater name. Two accounts are one rater only if that was asked for."""
    given = {_account(typed, accounts): rater for typed, rater in asked.items()}
    if len(given) < len(asked):
        raise invalid("raters: An account is named twice. Keep one.")
    names, firsts = {}, dict[str, str]()
    for account in sorted(readers):
        first = firsts.setdefault(rater_key(name := given.get(account, account)), account)
        if first != account and not given.keys() >= {first, account}:
            raise invalid(
                f"raters: The accounts {first!r} and {account!r} would both be the rater {name!r}. "
                "Give each a rater name: the same one if they are one person."
            )
        names[account] = given.get(first, first)
    return names


def _account(typed: str, accounts: Collection[str]) -> str:
    found = (
        [typed] if typed in accounts else [name for name in accounts if fold_name(name) == fold_name(typed)]
    )
    if len(found) != 1:
        raise invalid(
            f"raters: No pathologist is called {typed!r}. `gradepanel accounts list` gives the names."
        )
    return found[0]
