"""A program written against a release keeps working in every later one."""

import pytest
from tests.support import surface
from tests.support.surface import breaks

parts = pytest.mark.parametrize("part", surface.PARTS)


@parts
def test_nothing_that_was_released_is_gone_or_asks_more_of_a_caller(part):
    released = surface.released(part)
    assert released
    assert breaks(released, set(surface.PARTS[part]()), surface.CHANGELOG) == []


@parts
def test_whatever_is_new_has_been_recorded(part):
    unrecorded = set(surface.PARTS[part]()) - surface.released(part)
    assert sorted(unrecorded) == [], "If these are meant to be public: python -m tests.support.surface"


@pytest.mark.parametrize(
    ("gone", "added", "broken"),
    [
        ({"grade --json"}, set(), ["grade --json"]),
        (set(), {"grade needs --json"}, ["grade needs --json"]),
        ({"grade needs --model"}, set(), []),
        (set(), {"grade --quiet", "export", "export needs --out"}, []),
    ],
)
def test_a_loss_or_a_new_duty_is_a_break_and_an_addition_is_not(gone, added, broken):
    released = {"grade", "grade --json", "grade --model", "grade needs --model"}
    assert breaks(released, released - gone | added) == broken


@pytest.mark.parametrize(
    ("changelog", "broken"),
    [
        ("### Upgrade steps\n| `grade --json` is gone | Give `--format json` |", ["grade"]),
        ("`grade --json` is gone.\n### Upgrade steps", ["grade", "grade --json"]),
    ],
)
def test_a_break_is_allowed_only_if_an_upgrade_step_quotes_it(changelog, broken):
    assert breaks({"grade", "grade --json"}, set(), changelog) == broken


def test_no_schema_is_named_after_its_module():
    """FastAPI does that to both classes when two share a name, which renames one that was released."""
    assert [name for name in surface.openapi()["components"]["schemas"] if "__" in name] == []
