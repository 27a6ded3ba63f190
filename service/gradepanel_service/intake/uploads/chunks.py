"""Adding a request's body to an upload.

No request holds an upload, since one whose connection has dropped in silence would shut its own client out.
Each write goes through only if the file still ends where its request left it, so the first to write wins.
"""

import fcntl
import os
from typing import BinaryIO

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from gradepanel_service.infra.context import Context
from gradepanel_service.infra.disk_space import require_room_on_disk
from gradepanel_service.infra.problems import Problem, connection_cut, not_found
from gradepanel_service.infra.request_body import BATCH_BYTES, allow_streaming, next_chunk
from gradepanel_service.infra.tables.operations import Upload
from gradepanel_service.intake.uploads.protocol import CHUNK_TYPE
from gradepanel_service.intake.uploads.service import GONE, extend_expiry


async def append_chunk(context: Context, upload: Upload, offset: int, request: Request) -> int:
    """Add the body to an upload, and return the new offset. Whatever arrived before a cut is kept."""
    if request.headers.get("content-type") != CHUNK_TYPE:
        raise Problem(415, "unsupported_media_type", f"Send 'Content-Type: {CHUNK_TYPE}'.")
    allow_streaming(request.scope)
    with await run_in_threadpool(_open_file, context, upload) as file:
        await run_in_threadpool(_require_end_at, file, offset)
        _require_within_length(upload, offset + int(request.headers.get("content-length", 0)))
        await run_in_threadpool(require_room_on_disk, context.settings)
        await run_in_threadpool(extend_expiry, context, upload)
        chunks, batch = request.stream(), bytearray()
        try:
            while chunk := await next_chunk(chunks, context.settings.upload_silence_s, context.stopping):
                _require_within_length(upload, offset + len(batch) + len(chunk))
                batch += chunk
                if len(batch) >= BATCH_BYTES:
                    # Emptied first, so that a write that fails halfway is not repeated below.
                    full, batch = batch, bytearray()
                    await run_in_threadpool(require_room_on_disk, context.settings, len(full))
                    offset = await run_in_threadpool(_write_at, file, offset, full)
        except ClientDisconnect:
            raise connection_cut() from None
        finally:
            if batch:
                offset = await run_in_threadpool(_write_at, file, offset, batch)
            await run_in_threadpool(os.fsync, file.fileno())
    return offset


def _open_file(context: Context, upload: Upload) -> BinaryIO:
    try:
        return context.store.upload_path(upload.id).open("r+b")
    except FileNotFoundError:
        raise not_found(GONE) from None


def _require_within_length(upload: Upload, end: int) -> None:
    if end > upload.length:
        raise Problem(413, "too_large", f"The body goes past the Upload-Length of {upload.length} bytes.")


def _require_end_at(file: BinaryIO, offset: int) -> None:
    if (size := file.seek(0, os.SEEK_END)) != offset:
        detail = f"Upload-Offset: {size} bytes have arrived. Go on from there."
        raise Problem(409, "offset_mismatch", detail)


def _write_at(file: BinaryIO, offset: int, data: bytearray) -> int:
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        _require_end_at(file, offset)
        file.write(data)
        file.flush()
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)
    return offset + len(data)
