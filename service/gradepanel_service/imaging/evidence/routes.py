from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Response
from fastapi.responses import FileResponse

from gradepanel.evidence.summary import GEOJSON, tile_name
from gradepanel_service.auth.permissions import Recipient
from gradepanel_service.imaging.evidence import service
from gradepanel_service.imaging.evidence.messages import Subject
from gradepanel_service.imaging.evidence.schemas import Evidence, SlideEvidence
from gradepanel_service.infra.context import RequestContext
from gradepanel_service.infra.problems import problem_responses
from gradepanel_service.infra.text import Line

PNG, GEO_JSON = "image/png", "application/geo+json"

router = APIRouter(
    prefix="/v1/analyses/{id}/evidence",
    tags=["evidence"],
    responses=problem_responses(401, 403, 404, 409, 410, 422, 503),
)


def _subject(account: Recipient, context: RequestContext, id: Line) -> Subject:
    return service.subject_of(context, account, id)


def _file(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


Readable = Annotated[Subject, Depends(_subject)]
Index = Annotated[int, Path(ge=0, description="The slide's place in the analysis's `slides`, from 0")]
Picture = Literal[
    "heatmap", "heatmap-overlay", "disagreement", "disagreement-overlay", "map", "map-overlay", "focus"
]


@router.get("")
async def get_evidence(subject: Readable, context: RequestContext, id: Line) -> Evidence:
    """Where the model looked: each slide's top tiles, and links. The first request waits for the drawing."""
    slides = []
    for index, slide in enumerate(subject.slides):
        address = f"{router.prefix.format(id=id)}/slides/{index}"
        slides.append(
            SlideEvidence.of(await service.summary_of(context, subject, index), slide.sha256, address)
        )
    return Evidence(model=subject.model, slides=slides)


@router.get("/slides/{index}/{picture}.png", **_file(PNG))
async def get_heatmap(subject: Readable, context: RequestContext, index: Index, picture: Picture) -> Response:
    """A layer over the slide's overview, or as a transparent overlay for a viewer; or the flagged focus."""
    path = await service.file_of(context, subject, index, f"{picture}.png")
    return FileResponse(path, media_type=PNG)


@router.get(f"/slides/{{index}}/{GEOJSON}", **_file(GEO_JSON))
async def get_heatmap_geojson(subject: Readable, context: RequestContext, index: Index) -> Response:
    """Every tile as a QuPath object, in level-0 pixels from the corner of the scanned area."""
    path = await service.file_of(context, subject, index, GEOJSON)
    return FileResponse(path, media_type=GEO_JSON)


@router.get("/slides/{index}/tiles/{rank}.png", **_file(PNG))
async def get_top_tile(
    subject: Readable, context: RequestContext, index: Index, rank: Annotated[int, Path(ge=1, le=1000)]
) -> Response:
    """The picture of one of the top tiles."""
    path = await service.file_of(context, subject, index, tile_name(rank))
    return FileResponse(path, media_type=PNG)
