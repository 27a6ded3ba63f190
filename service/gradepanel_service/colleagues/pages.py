"""The page that shows the map of raters."""

from fastapi import APIRouter, Response

from gradepanel_service.colleagues.chart import chart_of
from gradepanel_service.colleagues.mapping import rater_map, why_no_map_by_model
from gradepanel_service.context import TheService
from gradepanel_service.pages.rendering import render
from gradepanel_service.sign_in.visitor import Visitor
from gradepanel_service.text import Line

router = APIRouter(include_in_schema=False)


@router.get("/raters")
def raters_page(visitor: Visitor, service: TheService, model: Line = "") -> Response:
    why_not = why_no_map_by_model(service)
    mapped = [name for name in why_not if why_not[name] is None]
    name = model or next(iter(mapped), None)
    shown = None if name is None or why_not.get(name) else rater_map(service, visitor.account, name)
    return render(
        visitor,
        "raters.html",
        mapped=mapped,
        why_not=[why_not[name]] if name in why_not else list(why_not.values()),
        map=shown,
        chart=shown and chart_of(shown),
    )
