"""An error is a problem document for a program, and a page for a person."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from gradepanel_service.infra.problems import Problem, as_problem, problem_response
from gradepanel_service.web.pages import render
from gradepanel_service.web.visitor import SignInNeeded

FOR_PROGRAMS = ("v1", "healthz", "readyz", "metrics", "openapi.json", "static", "vendor")
"""The first parts of the addresses that are not pages."""


def add_error_handlers(app: FastAPI) -> None:
    """Answer the errors that FastAPI would answer in its own way. The middleware answers all others."""

    async def handle(request: Request, error: Exception) -> Response:
        return error_response(request, error)

    for kind in (Problem, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, handle)


def error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, SignInNeeded):
        return RedirectResponse(error.location, 303)
    if request.scope["path"].removeprefix("/").partition("/")[0] in FOR_PROGRAMS:
        return problem_response(error)
    problem = as_problem(error)
    unrouted = isinstance(error, HTTPException) and error.status_code in (404, 405)
    message = "There is no page at this address." if unrouted else problem.document.detail
    page = render(
        getattr(request.state, "visit", None), "error.html", problem.document.status, message=message
    )
    page.headers.update(problem.headers or {})
    return page
