"""Holding requests until their analyses finish, for `Prefer: wait`."""

import asyncio
from time import monotonic

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from gradepanel_service.cases.analyses import schemas
from gradepanel_service.cases.analyses.service import get_analysis
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis

POLL_S = 0.05


class AnalysisWatcher:
    """Wakes the requests that wait for analyses. Any process may finish one, so it polls the database."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._waiting: dict[asyncio.Future[None], str] = {}
        self._polling: asyncio.Task[None] | None = None

    async def wait(self, caller: Account, analysis: schemas.Analysis, seconds: float) -> schemas.Analysis:
        """Return the analysis once finished, or as it stands when the time is up or the server stops."""
        deadline, context = monotonic() + seconds, self._context
        while analysis.status in UNFINISHED and monotonic() < deadline and not context.stopping.is_set():
            self._waiting[woken := asyncio.get_running_loop().create_future()] = analysis.id
            if self._polling is None or self._polling.done():
                self._polling = asyncio.create_task(self._poll())
            try:
                await asyncio.wait(
                    [woken, self._polling], timeout=deadline - monotonic(), return_when="FIRST_COMPLETED"
                )
            finally:
                self._waiting.pop(woken, None)
            analysis = await run_in_threadpool(get_analysis, context.database, caller, analysis.id)
        return analysis

    async def _poll(self) -> None:
        """Ask for all who wait in one query. If that fails, each one wakes and meets the cause itself."""
        while self._waiting and not self._context.stopping.is_set():
            await asyncio.sleep(POLL_S)
            finished = await run_in_threadpool(self._finished_among, set(self._waiting.values()))
            for woken, analysis_id in list(self._waiting.items()):
                if analysis_id in finished:
                    del self._waiting[woken]
                    woken.set_result(None)

    def _finished_among(self, ids: set[str]) -> set[str]:
        with self._context.database.reading() as session:
            rows = session.connection().execute(
                select(Analysis.id, Analysis.status).where(Analysis.id.in_(ids))
            )
            return {analysis_id for analysis_id, status in rows if status not in UNFINISHED}
