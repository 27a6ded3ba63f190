"""A column that has no role yet, and what its name and cells say that it holds."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from gradepanel.tasks.gleason_notation import plain_name
from gradepanel.tasks.task import spelling_key
from gradepanel.values import Ints
from gradepanel_training.ratings.column_names import Suggestion, suggested_by
from gradepanel_training.ratings.ratings import NOT_RATED
from gradepanel_training.ratings.sheet import Row
from gradepanel_training.ratings.spellings import Spellings

SAMPLED_TEXTS = 200
DATE = re.compile(r"\d{1,4}([-/.])(\d{1,2}|[^\W\d]{3,})\1\d{2,4}([ T].*)?")


def is_bare(text: str) -> bool:
    """Return whether a cell is a number or a letter, which might count or code anything."""
    key = spelling_key(text)
    return len(key) == 1 or key.isdigit()


@dataclass(frozen=True, eq=False)
class Column:
    at: int
    name: str
    body: list[Row]
    spellings: Spellings

    @cached_property
    def suggestion(self) -> Suggestion:
        """Return what the column's name suggests that it holds.

        A column that is called by a grade, such as HGPIN, marks or counts that finding.
        """
        names_a_grade = self.spellings.is_grade(self.name) and not is_bare(self.name)
        marks_a_pattern = plain_name(self.name) is not None and set(self.texts) <= {"0", "1"}
        return "description" if names_a_grade or marks_a_pattern else suggested_by(self.name)

    @cached_property
    def texts(self) -> Counter[str]:
        """Return how often each cell that is not a gap occurs."""
        found = Counter(row.cell(self.at) for row in self.body)
        return Counter({text: n for text, n in found.items() if self.spellings.answer(text) != NOT_RATED})

    @cached_property
    def grades(self) -> dict[str, int]:
        """Return the `texts` that are grades."""
        return {text: n for text, n in self.texts.items() if self.spellings.is_grade(text)}

    @property
    def holds_grades(self) -> bool:
        """Return whether the column holds grades.

        Half its cells are enough, so that a slip is named as a slip.
        """
        return 2 * sum(self.grades.values()) >= self.texts.total() > 0

    @property
    def is_worded(self) -> bool:
        """Return whether the column spells grades out, and not just one word, such as "negative", in every
        row.
        """
        spelt = any(not is_bare(text) for text in self.grades)
        return spelt and len({self.spellings.answer(text) for text in self.grades}) > 1

    @cached_property
    def answers(self) -> Ints:
        """Return the column's answers by row. A cell that is no grade counts as a gap."""
        meanings = {text: self.spellings.answer(text) for text in self.grades}
        return np.array([meanings.get(row.cell(self.at), NOT_RATED) for row in self.body])

    @property
    def is_free_text(self) -> bool:
        """Return whether the cells are dates, or phrases that are too various, and too seldom name a grade,
        to be a rater's own words.
        """
        texts = list(islice(self.texts, SAMPLED_TEXTS))
        if all(DATE.fullmatch(text) for text in texts):
            return True
        lengths = [len(re.findall(r"[^\W\d_]{2,}", text)) for text in texts]
        various = len(texts) > 2 * self.spellings.task.answers and np.median(lengths) >= 2
        sentences = 2 * len(self.texts) > self.texts.total() and np.median(lengths) >= 4
        return bool(various or sentences) and 3 * sum(map(self._names_a_grade, texts)) <= len(texts)

    def first_row_without_grade(self) -> Row:
        return next(row for row in self.body if self.spellings.answer(row.cell(self.at)) is None)

    def option(self, flag: str) -> str:
        return f"{flag} {shlex.quote(self.name)}"

    def _names_a_grade(self, text: str) -> bool:
        words = re.findall(r"[\w+]+", text)[:30]
        phrases = (" ".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3))
        return any(not is_bare(phrase) and self.spellings.is_grade(phrase) for phrase in phrases)
