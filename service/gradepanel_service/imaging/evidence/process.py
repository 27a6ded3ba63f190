"""The server's side of the drawing child. A decoder may crash or hang, so the server never runs one."""

import asyncio
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path

from gradepanel.files import renamed_into_place
from gradepanel_service.imaging.evidence.messages import DrawingOrder, Subject
from gradepanel_service.infra.problems import Problem, ProblemDocument
from gradepanel_service.infra.settings import Settings

MAX_CHILDREN = 2
MAX_DRAWING_S = 300

log = logging.getLogger(__name__)

_places = asyncio.Semaphore(MAX_CHILDREN)
_under_way: dict[Path, asyncio.Task[None]] = {}


async def draw(settings: Settings, subject: Subject, index: int, folder: Path) -> None:
    """Requests for one folder share one child, and hold no thread while they wait."""
    if folder not in _under_way:
        _under_way[folder] = asyncio.create_task(_draw(settings, subject, index, folder))
        _under_way[folder].add_done_callback(lambda _: _under_way.pop(folder))
    await asyncio.shield(_under_way[folder])


async def _draw(settings: Settings, subject: Subject, index: int, folder: Path) -> None:
    async with _places:
        with renamed_into_place(folder) as draft:
            draft.mkdir()
            order = DrawingOrder(
                subject=subject,
                index=index,
                models=settings.models,
                out=draft,
                timeout_s=min(settings.grading_timeout_s, MAX_DRAWING_S),
                memory_mb=settings.grading_memory_mb,
            )
            await _run_child(order)


async def _run_child(order: DrawingOrder) -> None:
    command = sys.executable, "-P", "-m", "gradepanel_service.imaging.evidence.child"
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)
    try:
        async with asyncio.timeout(order.timeout_s):
            answer, _ = await child.communicate(order.model_dump_json().encode())
    except TimeoutError:
        answer = None
    finally:
        # A process that is stuck on a dead mount can't be reaped, and must not keep its place.
        with suppress(ProcessLookupError, TimeoutError):
            if child.returncode is None:
                child.kill()
                await asyncio.wait_for(child.communicate(), 5)
    if answer is None or child.returncode == -signal.SIGALRM:
        detail = f"Drawing took more than the limit of {order.timeout_s:g} s. The verdict stands."
        raise Problem(503, "evidence_timed_out", detail)
    if child.returncode:
        log.warning("The drawing process ended with status %d", child.returncode)
        raise Problem(
            503, "evidence_failed", "Drawing failed; the service's log has the cause. The verdict stands."
        )
    if answer:
        refusal = ProblemDocument.model_validate_json(answer)
        raise Problem(refusal.status, refusal.code, refusal.detail)
