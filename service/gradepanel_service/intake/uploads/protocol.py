"""The headers of tus."""

from base64 import b64decode
from email.utils import format_datetime
from typing import Annotated

from fastapi import Header
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from gradepanel_service.infra.problems import Problem, invalid
from gradepanel_service.infra.tables.operations import Upload

UPLOADS = "/v1/uploads"
VERSION = "1.0.0"
EXTENSIONS = "creation,expiration,termination"
CHUNK_TYPE = "application/offset+octet-stream"


class OverrideMethod:
    """Obeys the header in which a client that can't send a PATCH, such as Java's, names the method."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith(UPLOADS):
            method = Headers(scope=scope).get("X-HTTP-Method-Override", scope["method"])
            # A copy, since the server must frame its answer for the method that was really sent.
            scope = {**scope, "method": method}
        await self._app(scope, receive, send)


def require_version(tus_resumable: Annotated[str, Header(examples=[VERSION])] = "") -> None:
    if tus_resumable != VERSION:
        raise Problem(412, "tus_version", f"Send 'Tus-Resumable: {VERSION}'.", {"Tus-Version": VERSION})


def file_name_in(metadata: str) -> str:
    pairs = dict(pair.strip().partition(" ")[::2] for pair in metadata.split(","))
    try:
        return b64decode(pairs.get("filename", ""), validate=True).decode(errors="replace")
    except ValueError:
        raise invalid("Upload-Metadata: The filename is not in Base64.") from None


def state_headers(upload: Upload, offset: int) -> dict[str, str]:
    return {
        "Upload-Offset": str(offset),
        "Upload-Length": str(upload.length),
        "Upload-Expires": format_datetime(upload.expires_at, usegmt=True),
    }
