"""Finding analyses, among those that an account may see."""

from gradepanel_service.auth.audit_log import audit_listing
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases.analyses import schemas
from gradepanel_service.cases.analyses.queries import WITH_SIGNATURES, filters_of, load_analysis
from gradepanel_service.cases.analyses.schemas import Listing
from gradepanel_service.cases.analyses.views import analysis_view, audited_view
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.paging import newest_first
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis


def get_analysis(database: Database, caller: Account, analysis_id: str) -> schemas.Analysis:
    with database.reading() as session:
        return audited_view(session, caller, load_analysis(session, caller, analysis_id), "analysis.viewed")


def list_analyses(database: Database, caller: Account, listing: Listing) -> schemas.AnalysisPage:
    visible, filters = visible_to(caller, Analysis), filters_of(caller, listing)
    with database.reading() as session:
        rows, cursor = newest_first(session, Analysis, listing, visible, *filters, options=[WITH_SIGNATURES])
        items = [analysis_view(row, caller) for row in rows]
        with_result = [item.id for item in items if item.verdict or item.signed]
        audit_listing(session, caller, "analysis.listed", with_result)
    return schemas.AnalysisPage(items=items, next_cursor=cursor)
