"""The worklist, the link that a LIS opens, the accession's page and the reports."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from gradepanel_service.context import TheService
from gradepanel_service.pages.accession import whole_accession
from gradepanel_service.pages.links import Link, candidates_for
from gradepanel_service.pages.rendering import render
from gradepanel_service.pages.reports import reported_accession, reported_case
from gradepanel_service.pages.worklist import Choice, worklist_for
from gradepanel_service.results.report import NOTICE
from gradepanel_service.sign_in.visitor import Visitor
from gradepanel_service.text import Line

router = APIRouter(include_in_schema=False)


@router.get("/")
def worklist_page(visitor: Visitor, service: TheService, choice: Annotated[Choice, Query()]) -> Response:
    return render(visitor, "worklist.html", worklist=worklist_for(service, visitor.account, choice))


@router.get("/open")
def open_accession(visitor: Visitor, service: TheService, link: Annotated[Link, Query()]) -> Response:
    candidates = candidates_for(service.database, link)
    exact = [each for each in candidates if link.issuer in (None, each.issuer)]
    if len(exact) == 1:
        return RedirectResponse(f"/accessions/{exact[0].id}", 303)
    status = 200 if exact else 404
    return render(visitor, "open.html", status, link=link, candidates=exact or candidates)


@router.get("/accessions/{id}")
def accession_page(visitor: Visitor, service: TheService, id: Line) -> Response:
    return render(visitor, "accession.html", accession=whole_accession(service, visitor.account, id))


@router.get("/accessions/{id}/report")
def accession_report(visitor: Visitor, service: TheService, id: Line) -> Response:
    accession = reported_accession(service, visitor.account, id)
    return render(visitor, "accession_report.html", accession=accession, notice=NOTICE)


@router.get("/cases/{case_id}/report")
def case_report(visitor: Visitor, service: TheService, case_id: Line) -> Response:
    case = reported_case(service, visitor.account, case_id)
    return render(visitor, "case_report.html", case=case, notice=NOTICE)
