"""The worklist, the link that a LIS opens, the accession's page and the reports."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from gradepanel_service.infra.context import RequestContext
from gradepanel_service.infra.text import Line
from gradepanel_service.insights.colleagues.service import rater_map, why_no_map_by_model
from gradepanel_service.insights.quality.queries import LATEST, LATEST_DRAWN
from gradepanel_service.insights.quality.service import measure_quality
from gradepanel_service.lis.results.report import NOTICE
from gradepanel_service.web.accession import load_whole_accession
from gradepanel_service.web.accession_links import Link, candidates_for
from gradepanel_service.web.desk import load_desk
from gradepanel_service.web.pages import render
from gradepanel_service.web.rater_chart import chart_of
from gradepanel_service.web.reports import reported_accession, reported_case
from gradepanel_service.web.visitor import Visitor
from gradepanel_service.web.worklist import WorklistQuery, load_worklist_page

router = APIRouter(include_in_schema=False)


@router.get("/")
def worklist_page(
    visitor: Visitor, context: RequestContext, choice: Annotated[WorklistQuery, Query()]
) -> Response:
    return render(visitor, "worklist.html", worklist=load_worklist_page(context, visitor.account, choice))


@router.get("/open")
def open_accession(visitor: Visitor, context: RequestContext, link: Annotated[Link, Query()]) -> Response:
    candidates = candidates_for(context.database, link)
    exact = [each for each in candidates if link.issuer in (None, each.issuer)]
    if len(exact) == 1:
        return RedirectResponse(f"/accessions/{exact[0].id}", 303)
    status = 200 if exact else 404
    return render(visitor, "open.html", status, link=link, candidates=exact or candidates)


@router.get("/accessions/{id}")
def accession_page(visitor: Visitor, context: RequestContext, id: Line) -> Response:
    return render(visitor, "accession.html", accession=load_whole_accession(context, visitor.account, id))


@router.get("/accessions/{id}/report")
def accession_report(visitor: Visitor, context: RequestContext, id: Line) -> Response:
    accession = reported_accession(context, visitor.account, id)
    return render(visitor, "accession_report.html", accession=accession, notice=NOTICE)


@router.get("/cases/{case_id}/report")
def case_report(visitor: Visitor, context: RequestContext, case_id: Line) -> Response:
    case = reported_case(context, visitor.account, case_id)
    return render(visitor, "case_report.html", case=case, notice=NOTICE)


@router.get("/cases/{case_id}")
def case_page(visitor: Visitor, context: RequestContext, case_id: Line) -> Response:
    return render(visitor, "case/page.html", **load_desk(context, visitor.account, case_id)._asdict())


@router.get("/raters")
def raters_page(visitor: Visitor, context: RequestContext, model: Line = "") -> Response:
    why_not = why_no_map_by_model(context)
    mapped = [name for name in why_not if why_not[name] is None]
    name = model or next(iter(mapped), None)
    shown = None if name is None or why_not.get(name) else rater_map(context, visitor.account, name)
    return render(
        visitor,
        "raters.html",
        mapped=mapped,
        why_not=[why_not[name]] if name in why_not else list(why_not.values()),
        map=shown,
        chart=shown and chart_of(shown),
    )


@router.get("/quality", include_in_schema=False)
def quality_page(visitor: Visitor, context: RequestContext) -> Response:
    quality, audit_share = measure_quality(context, visitor.account), context.settings.audit_share
    windows = {"latest": LATEST, "latest_drawn": LATEST_DRAWN}
    return render(visitor, "quality.html", 200, quality=quality, audit_share=audit_share, **windows)
