"""A result as an HL7 v2.5.1 message: ORU^R01, or OUL^R21."""

import hashlib
from collections.abc import Mapping
from datetime import datetime

from gradepanel_service.cases.rules.signatures import ReportState
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.base import now
from gradepanel_service.lis.results.codes import Term, item_term
from gradepanel_service.lis.results.report import Finding, Report

MEDIA_TYPE = "x-application/hl7-v2+er7"
STATUSES: dict[ReportState, tuple[str, str]] = {
    "waiting": ("I", "I"),
    "preliminary": ("P", "P"),
    "final": ("F", "F"),
    "amended": ("C", "C"),
    "withdrawn": ("C", "W"),
    "no_result": ("X", "X"),
}
"""OBR-25 and OBX-11. The first has no W, and only a correction can change a result that was final."""
_ESCAPES = str.maketrans(
    {"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\"}
    | {chr(code): f"\\X{code:02X}\\" for code in range(32)}
)

Components = tuple[str | None, ...]
Field = str | Components | list[Components] | None
"""Text, its components, or repetitions of those. All of it is escaped as it is written."""


def hl7_message(report: Report, settings: Settings) -> str:
    analysis, (order_status, _) = report.analysis, STATUSES[report.analysis.report_state]
    notes = [*report.notes, *([f"Review: {report.page_url}"] if report.page_url else [])]
    # Few receivers know an escaped line break, so each line of a comment has its own segment.
    lines = [line for note in notes for line in note.splitlines() if line.strip()]
    placer, filler = (analysis.accession, analysis.accession_issuer), (analysis.id, "gradepanel")
    order = {2: placer, 3: filler}
    body = [
        _segment("ORC", {1: "RE", **order}),
        _segment(
            "OBR",
            {1: "1", **order, 4: _coded(item_term(report.task, "report")), 7: _time(analysis.created_at)}
            | {22: _time(report.issued), 24: "SP", 25: order_status},
        ),
        *(_segment("NTE", {1: str(place), 3: line}) for place, line in enumerate(lines, 1)),
        *(_observation(report, place, finding) for place, finding in enumerate(report.findings, 1)),
    ]
    if settings.hl7_message == "OUL_R21":
        # This message has no SPM, and one container for an order.
        barcode = analysis.slides[0].barcode if analysis.slides else None
        if container := {
            at: value for at, value in {2: placer, 3: barcode, 4: analysis.specimen}.items() if _field(value)
        }:
            body.insert(0, _segment("SAC", container))
    else:
        for place, slide in enumerate(analysis.slides, 1):
            kind, site = ("TISS", "Tissue", "HL70487"), (None, analysis.site)
            parents: list[Components] = [(name,) for name in (slide.block, analysis.specimen) if name]
            body.append(
                _segment("SPM", {1: str(place), 2: (slide.barcode, slide.id), 3: parents, 4: kind, 8: site})
            )
    if analysis.patient_key:
        # PID-5 is required, and U says that the name is unspecified.
        body.insert(0, _segment("PID", {1: "1", 3: analysis.patient_key, 5: (*[None] * 6, "U")}))
    return "".join(f"{segment}\r" for segment in (_header(settings, "".join(body)), *body))


def _header(settings: Settings, content: str) -> str:
    fields: dict[int, Field] = {
        3: "gradepanel",
        4: settings.hl7_sending_facility,
        5: settings.hl7_receiving_application,
        6: settings.hl7_receiving_facility,
        7: _time(now()),
        9: (*settings.hl7_message.split("_"), settings.hl7_message),
        # The same for the same content, so that a receiver can tell a repeat.
        10: hashlib.sha256(content.encode()).hexdigest()[:20],
        11: "P",
        12: "2.5.1",
        18: "UNICODE UTF-8",
    }
    # MSH-1 and MSH-2 are the delimiters themselves.
    return _segment("MSH|^~\\&", {place - 2: value for place, value in fields.items()})


def _observation(report: Report, place: int, finding: Finding) -> str:
    analysis, value = report.analysis, finding.value
    by_model = analysis.model_version and not report.signed_by
    written: Field = None
    if isinstance(value, tuple):
        written = [_coded(term) for term in value]
    elif value is not None:
        written = _coded(value) if isinstance(value, Term) else f"{value:.4f}"
    fields: dict[int, Field] = {
        1: str(place),
        # v2.5.1 does not list CWE among the value types.
        2: "NM" if finding.numeric else "CE",
        3: _coded(finding.term),
        4: finding.of_class.text if finding.of_class else None,
        5: written,
        11: STATUSES[analysis.report_state][1],
        14: _time(report.issued),
        16: (None, report.signed_by),
        18: (f"{analysis.model}@{analysis.model_version}", "gradepanel") if by_model else None,
    }
    return _segment("OBX", fields)


def _segment(name: str, fields: Mapping[int, Field]) -> str:
    return "|".join([name, *(_field(fields.get(place)) for place in range(1, max(fields) + 1))]).rstrip("|")


def _field(value: Field) -> str:
    if isinstance(value, list):
        return "~".join(map(_field, value))
    if isinstance(value, tuple):
        return "^".join(map(_field, value)).rstrip("^")
    # A field of two quotation marks tells the receiver to delete what it has.
    return "\\X2222\\" if value == '""' else (value or "").translate(_ESCAPES)


def _coded(term: Term) -> Components:
    return term.code, term.text, term.hl7_system


def _time(time: datetime | None) -> str | None:
    return time.strftime("%Y%m%d%H%M%S%z") if time else None
