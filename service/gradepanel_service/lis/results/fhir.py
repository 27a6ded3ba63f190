"""A result as a FHIR R4 bundle: a DiagnosticReport, its Observations, the Specimen and any Device."""

from typing import Any
from uuid import UUID, uuid5

from gradepanel_service.cases.rules.signatures import ReportState
from gradepanel_service.lis.results.codes import Term, item_term
from gradepanel_service.lis.results.report import Finding, Report

MEDIA_TYPE = "application/fhir+json"
STATUSES: dict[ReportState, str] = {
    "waiting": "registered",
    "preliminary": "preliminary",
    "final": "final",
    "amended": "amended",
    "withdrawn": "entered-in-error",
    "no_result": "cancelled",
}
_ABSENT = {
    "coding": [{"system": "http://terminology.hl7.org/CodeSystem/data-absent-reason", "code": "unknown"}]
}

Json = dict[str, Any]


def fhir_bundle(report: Report) -> Json:
    analysis, entries = report.analysis, []

    def add(name: str, kind: str, **fields: Any) -> Json:
        """Add a resource and return its reference. Ids never change, so a new bundle replaces an old."""
        own_id = analysis.id if name == "report" else str(uuid5(UUID(analysis.id), name))
        entries.append(
            {"fullUrl": f"urn:uuid:{own_id}", "resource": {"resourceType": kind, "id": own_id} | fields}
        )
        return {"reference": f"urn:uuid:{own_id}"}

    subject = analysis.patient_key and {"type": "Patient", "identifier": {"value": analysis.patient_key}}
    specimen = add(
        "specimen",
        "Specimen",
        identifier=[{"value": analysis.specimen}],
        accessionIdentifier={"value": analysis.accession, "assigner": {"display": analysis.accession_issuer}},
        subject=subject,
        collection={"bodySite": {"text": analysis.site}},
        container=[
            {"identifier": [{"value": slide.barcode}], "description": slide.block and f"Block {slide.block}"}
            for slide in analysis.slides
        ],
    )
    if report.signed_by:
        source: Json = {"performer": [{"display": report.signed_by}]}
    else:
        name = {"name": f"gradepanel {analysis.model}", "type": "model-name"}
        source = {
            "device": add("device", "Device", deviceName=[name], version=[{"value": analysis.model_version}])
        }
    shared = {
        "status": STATUSES[analysis.report_state],
        "subject": subject,
        "effectiveDateTime": analysis.created_at.isoformat(),
        "issued": report.issued and report.issued.isoformat(),
    }
    results = [
        add(
            f"{finding.item} {finding.of_class.text}" if finding.of_class else finding.item,
            "Observation",
            **shared,
            **_observation_fields(finding),
            specimen=specimen,
            **source,
        )
        for finding in report.findings
    ]
    add(
        "report",
        "DiagnosticReport",
        **shared,
        resultsInterpreter=[{"display": report.signed_by}],
        identifier=[{"system": "urn:ietf:rfc:3986", "value": f"urn:uuid:{analysis.id}"}],
        code=_concept(item_term(report.task, "report")),
        specimen=[specimen],
        result=results,
        conclusion=" ".join(report.notes),
        presentedForm=report.page_url and [{"contentType": "text/html", "url": report.page_url}],
    )
    bundle: Json = _pruned(
        {"resourceType": "Bundle", "type": "collection", "entry": [entries[-1], *entries[:-1]]}
    )
    return bundle


def _observation_fields(finding: Finding) -> Json:
    code, value = _concept(finding.term), finding.value
    if isinstance(value, tuple):
        parts = [{"code": code, "valueCodeableConcept": _concept(term)} for term in value]
        return {"code": code, "component": parts}
    if isinstance(value, Term):
        answer: Json = {"valueCodeableConcept": _concept(value)}
    elif value is None:
        answer = {"dataAbsentReason": _ABSENT}
    else:
        unit = {"system": "http://unitsofmeasure.org", "code": "1"}
        answer = {"valueQuantity": {"value": round(value, 4)} | unit}
    if finding.of_class is None:
        return {"code": code} | answer
    which = {
        "code": _concept(Term("class", "The grade in question")),
        "valueCodeableConcept": _concept(finding.of_class),
    }
    return {
        "code": code | {"text": f"{finding.term.text} {finding.of_class.text}"},
        "component": [which],
    } | answer


def _concept(term: Term) -> Json:
    # The text is ours. A coding's display would have to be the code system's own.
    return {"coding": [{"system": term.system, "code": term.code}], "text": term.text}


def _pruned(value: Any) -> Any:
    """Drop nulls and empty values, which FHIR does not allow."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _pruned(item)) not in (None, "", [], {})}
    if isinstance(value, list):
        return [kept for item in value if (kept := _pruned(item))]
    return value
