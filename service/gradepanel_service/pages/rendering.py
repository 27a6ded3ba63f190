"""Turning a template into a page."""

from typing import TYPE_CHECKING

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from gradepanel_service.database.base import now

if TYPE_CHECKING:
    from gradepanel_service.sign_in.visitor import Visitor

# A misspelt name must fail, since it could otherwise leave a warning out of a page.
_TEMPLATES = Environment(
    loader=PackageLoader("gradepanel_service.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["now"] = now


def render(visitor: "Visitor | None", template: str, status: int = 200, **context: object) -> HTMLResponse:
    text = _TEMPLATES.get_template(template).render(visitor=visitor, status=status, **context)
    # A patient's result must not stay in a shared computer's cache.
    return HTMLResponse(text, status, {"Cache-Control": "no-store"})
