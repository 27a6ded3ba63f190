"""The server's side of the evidence child. A decoder may crash or hang, so the server never runs one."""

import asyncio
import logging
from pathlib import Path

from gradepanel.children.child import Child, ChildLost
from gradepanel.files import renamed_into_place
from gradepanel_service.imaging.answers import decode_answer
from gradepanel_service.imaging.evidence.messages import EvidenceOrder, EvidenceSource
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.settings import Settings

MAX_CHILDREN = 2
MAX_DRAWING_S = 300

log = logging.getLogger(__name__)

_places = asyncio.Semaphore(MAX_CHILDREN)
_under_way: dict[Path, asyncio.Task[None]] = {}


async def write_in_child(settings: Settings, source: EvidenceSource, index: int | None, folder: Path) -> None:
    """Fill `folder` with one slide's evidence or, without an index, with every slide's summary.

    Requests for one folder share one child, and hold no request thread while they wait.
    """
    if folder not in _under_way:
        _under_way[folder] = asyncio.create_task(_write(settings, source, index, folder))
        _under_way[folder].add_done_callback(lambda _: _under_way.pop(folder))
    await asyncio.shield(_under_way[folder])


async def _write(settings: Settings, source: EvidenceSource, index: int | None, folder: Path) -> None:
    async with _places:
        with renamed_into_place(folder) as draft:
            draft.mkdir()
            order = EvidenceOrder(
                source=source,
                index=index,
                models=settings.models,
                out=draft,
                timeout_s=min(settings.grading_timeout_s, MAX_DRAWING_S),
                memory_mb=settings.grading_memory_mb,
            )
            await _run_child(order)


async def _run_child(order: EvidenceOrder) -> None:
    child = Child.start("gradepanel_service.imaging.evidence.child")
    try:
        decode_answer(await asyncio.to_thread(child.ask, order.model_dump_json().encode(), order.timeout_s))
    except ChildLost as lost:
        log.warning("The drawing process %s", lost)
        code = "evidence_timed_out" if lost.code == "timed_out" else "evidence_failed"
        raise Problem(503, code, f"Drawing {lost}. The verdict stands.") from None
    finally:
        await asyncio.to_thread(child.close)
