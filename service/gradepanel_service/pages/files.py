"""The pages' own scripts and styles."""

from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope


class PageFiles(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=Path(__file__).parent / "static")

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Without it a browser would run the last version's scripts for days after an upgrade.
        response.headers["Cache-Control"] = "no-cache"
        return response
