"""The page at /docs. It loads nothing from another host."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

VENDOR = Path(__file__).parents[2] / "vendor"
"""Browser libraries, which the build takes from npm."""

_POLICY = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
}
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gradepanel API</title><link rel="icon" href="data:,"></head><body>{}</body></html>"""
_VIEWER = """<link rel="stylesheet" href="vendor/swagger-ui-dist/swagger-ui.css"><main id="api"></main>
<script src="vendor/swagger-ui-dist/swagger-ui-bundle.js"></script><script src="docs.js"></script>"""
_MISSING = """<h1>gradepanel API</h1><p>This page needs Swagger UI, which is missing because gradepanel was
built without npm. Install Node.js with npm, then install gradepanel again.</p>
<p>The API works without it, and <a href="openapi.json">openapi.json</a> describes every route.</p>"""
# Left to itself, Swagger UI sends the document's address to a validator on the internet.
_START = 'SwaggerUIBundle({url: "openapi.json", dom_id: "#api", validatorUrl: null});'

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def docs_page() -> Response:
    built = (VENDOR / "swagger-ui-dist" / "swagger-ui-bundle.js").is_file()
    return HTMLResponse(_PAGE.format(_VIEWER if built else _MISSING), headers=_POLICY)


@router.get("/docs.js")
def docs_script() -> Response:
    return Response(_START, media_type="text/javascript")
