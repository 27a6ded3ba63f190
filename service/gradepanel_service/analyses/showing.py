"""What a caller may see of an analysis. JSON, FHIR, HL7, accessions, events and evidence all start here."""

from gradepanel_service.analyses import schemas
from gradepanel_service.analyses.reporting import report_state
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.keys.tables import Account

_AS_STORED = (
    *("id", "status", "flagged", "priority", "model", "model_version", "error", "device", "shadow_of"),
    *("created_at", "started_at", "finished_at"),
)


def shown(row: Analysis, caller: Account) -> schemas.Analysis:
    assert row.shadow_of is None or caller.role == "admin", "a shadow result is for administrators"
    case, accession, state = row.case, row.case.accession, report_state(row)
    # A withdrawn grade may be another patient's, so even a client that ignores the state must not get it.
    with_result = state != "withdrawn"
    others = [slide for slide in case.slides if not slide.graded and slide.id not in row.slide_ids]
    return schemas.Analysis(
        **{name: getattr(row, name) for name in _AS_STORED},
        report_state=state,
        current=case.current_analysis_id == row.id,
        grade=row.grade if with_result else None,
        verdict=row.verdict if with_result else None,
        progress=row.progress if row.status == "running" else None,
        case_id=case.id,
        accession_id=accession.id if accession else None,
        accession=accession.identifier if accession else None,
        accession_issuer=(accession.issuer or None) if accession else None,
        specimen=case.specimen,
        site=case.site,
        patient_key=case.patient_key,
        slides=[schemas.Slide.of(slide) for slide in row.slides],
        other_slides=[schemas.Slide.of(slide) for slide in others],
    )
