import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradepanel_service.analyses import reading
from gradepanel_service.analyses.schemas import Analysis, Line, Listing, Page, Submission
from gradepanel_service.analyses.submission import submit_upload
from gradepanel_service.analyses.tables import UNFINISHED
from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Reader, Submitter
from gradepanel_service.problems import documented

MAX_WAIT_S = 600

router = APIRouter(prefix="/v1/analyses", tags=["analyses"], responses=documented(401, 403, 422, 503))


async def _wait_s(
    prefer: Annotated[
        list[str] | None,
        Header(description=f"`wait=N` holds the answer until the analysis ends, for up to {MAX_WAIT_S} s"),
    ] = None,
) -> float:
    # RFC 7240: a preference that is not understood is ignored.
    asked = re.search(r'(?:^|[,;])\s*wait\s*=\s*"?([0-9]+)', ",".join(prefer or ()), re.IGNORECASE)
    return min(float(asked[1]), MAX_WAIT_S) if asked else 0


Wait = Annotated[float, Depends(_wait_s)]


def _form_description() -> dict[str, Any]:
    """The route reads its body itself, so FastAPI can't describe it."""
    schema = Submission.model_json_schema()
    files = {
        "file": "A slide in one file, or a plain image for a patch task",
        "region": "The part to grade: a mask image, or GeoJSON in level-0 pixels",
    }
    for name, description in files.items():
        schema["properties"][name] = {"type": "string", "format": "binary", "description": description}
    schema["required"].append("file")
    schema["description"] = "Parts may come in any order."
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


@router.post(
    "",
    status_code=202,
    response_description="Accepted and not yet finished. `Location` is its address",
    responses={200: {"model": Analysis, "description": "Done or failed within the time in `Prefer`"}}
    | documented(400, 408, 413, 415),
    openapi_extra=_form_description(),
)
async def submit_analysis(
    account: Submitter, service: TheService, wait_s: Wait, request: Request, response: Response
) -> Analysis:
    """Upload a slide and have one model grade it."""
    accepted = await submit_upload(service, account, request)
    analysis = await reading.finished_within(service, account, accepted, wait_s)
    response.status_code = 202 if analysis.status in UNFINISHED else 200
    response.headers["Location"] = f"{router.prefix}/{analysis.id}"
    return analysis


@router.get("/{id}", responses=documented(404))
async def get_analysis(account: Reader, service: TheService, wait_s: Wait, id: Line) -> Analysis:
    """One analysis, with its verdict once it is done."""
    analysis = await run_in_threadpool(reading.find, service.database, account, id)
    return await reading.finished_within(service, account, analysis, wait_s)


@router.get("")
def list_analyses(account: Reader, service: TheService, listing: Annotated[Listing, Query()]) -> Page:
    """Analyses, newest first. A `lis` account sees only its own."""
    return reading.page(service.database, account, listing)
