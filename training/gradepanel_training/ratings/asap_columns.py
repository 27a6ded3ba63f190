"""ASAP that a table records beside its grades, where a model would learn those cases as benign."""

import re

import numpy as np

from gradepanel.tasks.task import spelling_key
from gradepanel.values import Bools, Ints
from gradepanel_training.ratings.cases import YES_OR_NO, Cases
from gradepanel_training.ratings.columns import Column
from gradepanel_training.ratings.phrases import count_of, quoted
from gradepanel_training.ratings.ratings import RatingsError

_MENTION = re.compile(r"(?i)(?<![a-z])(?:asap|atypical small acinar)(?![a-z])")
_DENIALS = ("absent", "negative", "neg", "none", "nein", "nee", "non", "unchecked")


def check_asap_columns(cases: Cases, columns: list[Column], answers: Ints) -> list[str]:
    """Refuse a column that gives ASAP to a case with only benign ratings, and return notes on remarks.

    A remark may say "no ASAP" or "recut ASAP", so it can't stop the command.
    """
    if not cases.spellings.task.has_grade_groups:
        return []
    benign, notes = (answers.max(axis=1, initial=-1) == 0)[cases.of_row], []
    for column in columns:
        stated = {text for text in column.texts if _states_asap(column, text)}
        if where := _describe(column, stated, benign):
            raise RatingsError(
                f"Column {quoted(column.name)} records ASAP {where}. A model would learn to clear such "
                f"cases.\nWrite ASAP as their rating or, if the column means something else, give "
                f"{column.option('--ignore-column')}."
            )
        if where := _describe(column, set(filter(_MENTION.search, column.texts)), benign):
            notes.append(f"Check: {quoted(column.name)} mentions ASAP {where}. If it was found, rate it so.")
    return notes


def _states_asap(column: Column, text: str) -> bool:
    if _MENTION.search(column.name) or column.spellings.is_asap(column.name):
        return YES_OR_NO.get(key := spelling_key(text)) != "no" and key not in _DENIALS
    return column.spellings.is_asap(text)


def _describe(column: Column, texts: set[str], benign: Bools) -> str | None:
    rows = [row.number for at in np.flatnonzero(benign) if (row := column.body[at]).cell(column.at) in texts]
    if not rows:
        return None
    return f"in {count_of(len(rows), 'row')} whose ratings are all benign, first in row {rows[0]}"
