"""Thumbnails are kept, since opening a zipped slide means unpacking it."""

from contextlib import suppress
from pathlib import Path

from fastapi.concurrency import run_in_threadpool

from gradepanel.files import renamed_into_place
from gradepanel_service.viewer.finding import Viewed
from gradepanel_service.viewer.messages import ThumbnailOrder
from gradepanel_service.viewer.open_slides import OpenSlides
from gradepanel_service.viewer.process import Answer

# It shows the tissue, so it is named as evidence is, which erasure and retention delete with the file.
KEPT_AS = Path("evidence-thumbnail", "thumbnail.jpg")


async def thumbnail_of(slides: OpenSlides, slide: Viewed) -> Answer:
    with suppress(FileNotFoundError):
        return Answer(await run_in_threadpool((slide.derived / KEPT_AS).read_bytes), damaged=False)
    answer = await slides.glance(slide.path, ThumbnailOrder())
    if not answer.damaged:  # The read error may pass.
        await run_in_threadpool(_keep, slide.derived / KEPT_AS, answer.body)
    return answer


def _keep(path: Path, jpeg: bytes) -> None:
    # A full disk is no reason to withhold the picture.
    with suppress(OSError), renamed_into_place(path) as draft:
        draft.write_bytes(jpeg)
