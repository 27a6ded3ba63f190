from fastapi import APIRouter, Response

from gradepanel_service.context import TheService
from gradepanel_service.desk.laying_out import lay_out
from gradepanel_service.pages.rendering import render
from gradepanel_service.sign_in.visitor import Visitor
from gradepanel_service.text import Line

router = APIRouter(include_in_schema=False)


@router.get("/cases/{case_id}")
def case_page(visitor: Visitor, service: TheService, case_id: Line) -> Response:
    return render(visitor, "case/page.html", **lay_out(service, visitor.account, case_id)._asdict())
