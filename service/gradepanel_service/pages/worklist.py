"""The worklist as a page. All that a reader chooses is in its address."""

from dataclasses import dataclass
from urllib.parse import urlencode

from sqlalchemy import select

from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.models.tables import StoredTask
from gradepanel_service.pages.queries import FormQuery
from gradepanel_service.reviews import worklist
from gradepanel_service.reviews.schemas import Worklist
from gradepanel_service.reviews.worklist import Show, WorklistFilter


class Choice(FormQuery, WorklistFilter):
    def address(self, **changes: object) -> str:
        """Of the first page of these filters, with some changed. None takes one away."""
        unsaid = {"cursor": None} | ({"limit": None} if self.limit == Choice().limit else {})
        fields = self.model_dump() | unsaid | changes
        said = {name: value for name, value in fields.items() if value is not None}
        spelt = {name: str(value).lower() for name, value in said.items() if isinstance(value, bool)}
        return "/?" + urlencode(said | spelt)

    @property
    def narrowed(self) -> bool:
        return any(each is not None for each in (self.flagged, self.urgent, self.task, self.accession))


@dataclass(frozen=True)
class WorklistPage:
    choice: Choice
    found: Worklist
    counts: dict[Show, int]
    tasks: list[str]

    def tally(self, show: Show) -> str:
        count = self.counts[show]
        return f"{count - 1}+" if count >= worklist.MOST_COUNTED else str(count)


def worklist_for(service: Service, caller: Account, choice: Choice) -> WorklistPage:
    if caller.role != "pathologist" and choice.show in ("to_read", "asked"):
        choice = choice.model_copy(update={"show": "open"})
    with service.database.transaction() as session:
        tasks = sorted(set(session.scalars(select(StoredTask.definition["name"].as_string()))))
    return WorklistPage(
        choice, worklist.page(service, caller, choice), worklist.counts(service, caller), tasks
    )
