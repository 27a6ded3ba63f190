"""From a slide's id to its file, for those who may see it."""

from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from gradepanel_service.audit.writing import note_view
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.keys.visibility import visible_to
from gradepanel_service.problems import Problem, not_found
from gradepanel_service.slides.tables import Case, Slide

_FACTS = select(Slide.sha256, Slide.extension, Slide.given_mpp, Slide.expired_at).join(Case)


class Viewed(NamedTuple):
    path: Path
    given_mpp: float | None
    derived: Path


def viewed(service: Service, caller: Account, slide_id: str, action: str) -> Viewed:
    """Asked for every tile, so that an erasure counts at once, even where another account has the file."""
    with service.database.transaction() as session:
        slide = session.connection().execute(_FACTS.where(visible_to(caller, Case), Slide.id == slide_id))
        if (row := slide.one_or_none()) is None:
            raise not_found("slide: it was erased, or it is another account's")
        if row.expired_at:
            raise Problem(410, "slide_gone", "The slide's file was deleted when its time of keeping ended.")
        if not (path := service.store.path(row.sha256, row.extension)).is_file():
            raise Problem(410, "slide_gone", "The slide's file is gone. Submit it again.")
        note_view(session, caller, action, slide_id)
    return Viewed(path, row.given_mpp, service.store.derived(row.sha256))
