"""The server's side of the evidence child. A decoder may crash or hang, so the server never runs one."""

import asyncio
from pathlib import Path

from gradepanel.children.child import Child, ChildLost
from gradepanel_service.imaging.answers import problem_for, read_answer
from gradepanel_service.imaging.evidence.messages import EvidenceOrder, EvidenceSource
from gradepanel_service.infra.derived_files import derived_folder
from gradepanel_service.infra.settings import Settings

MAX_CHILDREN = 2
MAX_DRAWING_S = 300

_places = asyncio.Semaphore(MAX_CHILDREN)
_under_way: dict[Path, asyncio.Task[None]] = {}


async def write_in_child(settings: Settings, source: EvidenceSource, index: int | None, folder: Path) -> None:
    """Fill `folder` with a slide's evidence, or with all summaries. Requests for one folder share a child."""
    if folder not in _under_way:
        _under_way[folder] = asyncio.create_task(_write(settings, source, index, folder))
        _under_way[folder].add_done_callback(lambda _: _under_way.pop(folder))
    await asyncio.shield(_under_way[folder])


async def _write(settings: Settings, source: EvidenceSource, index: int | None, folder: Path) -> None:
    timeout_s, memory_mb = min(settings.grading_timeout_s, MAX_DRAWING_S), settings.grading_memory_mb
    async with _places:
        with derived_folder(folder) as draft:
            order = EvidenceOrder(source=source, index=index, models=settings.models, out=draft)
            child = Child.start("gradepanel_service.imaging.evidence.child", timeout_s, memory_mb)
            try:
                # These are not the threads that serve requests.
                read_answer(await asyncio.to_thread(child.ask, order.model_dump_json().encode(), timeout_s))
            except ChildLost as lost:
                raise problem_for(lost, "evidence") from None
            finally:
                await asyncio.to_thread(child.close)
