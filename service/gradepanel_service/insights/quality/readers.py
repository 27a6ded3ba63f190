"""Each reader against the others on the same cases. Their own vote would flatter them, so it is taken out."""

from collections.abc import Iterator, Mapping

import numpy as np

from gradepanel.scoring.kappa import kappa
from gradepanel.scoring.shares import share_of
from gradepanel.scoring.votes import NO_GRADE, agreed_grade, departures
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.insights.quality import schemas
from gradepanel_service.insights.quality.panels import Panels


def against_colleagues(
    panels: Panels, names: Mapping[int, str], caller: Account
) -> Iterator[schemas.ReaderQuality]:
    task, classes = panels.task, len(panels.task.classes)
    cases, accounts, answers = panels.reads
    counts, settled = panels.counts[cases], panels.settled[cases]
    consensus = np.where(
        settled, agreed_grade(counts - np.eye(classes + 1, dtype=int)[answers], task), NO_GRADE
    )
    graded = answers < classes
    shared = settled & graded & (counts[:, :classes].sum(axis=1) > 1)
    for account in np.unique(accounts).tolist():
        own = accounts == account
        given, agreed = answers[own], consensus[own]
        steps = departures(answers[own & shared], counts[own & shared, :classes]) @ np.arange(classes)
        yield schemas.ReaderQuality(
            reader=names[account],
            own=account == caller.number,
            task=task.name,
            blind_reads=len(given),
            consensus=share_of(given == agreed, agreed != NO_GRADE, panels.patients[cases[own]]),
            kappa=kappa(consensus[own & graded], answers[own & graded], classes, linear=task.ordinal),
            lean=steps.mean() if task.ordinal and len(steps) else None,
        )
