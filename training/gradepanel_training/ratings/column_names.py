"""What a column's name suggests that it holds. Its cells have the last word: see `rater_columns`."""

import re
import unicodedata
from typing import Literal

Suggestion = Literal["rater", "grade", "reference", "other grade", "patient", "description", "unknown"]
"""A "grade" says nothing of whose it is. An "other grade" is a model's, a summary, or another specimen's."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLES = _set("dr drs prof mr mrs ms")
PEOPLE = _set(
    "rater reader pathologist path patho pathologe patholoog observer expert annotator grader reviewer "
    "assessor scorer doctor consultant resident registrar fellow trainee student junior senior"
)
GRADES = _set(
    "grade grading group score isup gg gleason gs diagnosis diagnose diagnostic diagnostico dx label class "
    "result rating histology pathology histopathology"
)
FILLERS = _set("of the by in no nr num number id")
COUNTERS = _set("# no nr number id")
REFERENCES = _set(
    "final finale reference ref referenz referentie truth true groundtruth goldstandard consensus konsens "
    "consenso majority adjudicated adjudication agreed definitive enddiagnose"
)
REFERENCE_FILLERS = _set("ground vote panel expert meeting standard gold")
OTHER_GRADES = _set(
    "ai model algorithm prediction predicted pred mean median mode average maximum minimum highest worst "
    "overall previous prior original clinical prostatectomy resection rp gt report reported signed mdt "
    "outcome target"
)
PATIENTS = _set("patient subject participant mrn accession name surname")
SPECIMENS = _set(
    "case record row index core slide level section part specimen sample biopsy lesion tumour tumor cancer "
    "image file filename patch tile region stanze"
)
SETTINGS = _set(
    "hospital centre center lab institution data provider cohort site scanner visit round session year month"
)
"""These and `SPECIMENS` describe a case only by themselves. "Lab A" and "Ann round 2" may be raters."""
MEASURES = _set(
    "remark remarks comment comments note notes text description bemerkung bemerkungen kommentar opmerking "
    "opmerkingen commentaire commentaires observaciones block blocks blok cassette cores levels biopsies "
    "rads pirads birads likert mri psa age alter leeftijd sex gender ethnicity race bmi ecog smoking stage "
    "tnm risk capra size length volume area extent percent percentage pct mm cm involvement count total "
    "votes raters readers pattern tertiary pni perineural lvi epe idc intraductal cribriform margin margins "
    "inflammation side laterality location zone batch stain magnification quality confidence certainty "
    "difficulty agreement date datum time duration minutes seconds order status "
    "redcap complete completed timestamp asap hgpin"
)


def suggested_by(name: str) -> Suggestion:
    words = _words(name)
    telling = [word for word in words if word not in GRADES | FILLERS and not word.isdigit()]
    said = set(telling)
    if len(telling) == 2 and telling[0] in TITLES:  # Dr Block is nobody's block number.
        return "rater"
    if telling and telling[-1] in PEOPLE:
        return "other grade" if said & REFERENCES else "rater"
    if said & MEASURES or re.search(r"___\w+$|%", name) or (said and said <= {"primary", "secondary"}):
        return "description"  # REDCap ends a checkbox's name in ___ and its choice.
    if said & REFERENCES or said == {"gold", "standard"}:
        return "reference" if said <= REFERENCES | REFERENCE_FILLERS else "other grade"
    if said & OTHER_GRADES:
        return "other grade"
    if said & (PEOPLE | TITLES):
        return "rater"
    if GRADES.isdisjoint(words):
        if said & PATIENTS and not said & SPECIMENS:
            return "patient"
        numbered = any(map(str.isdigit, words)) and not said & SPECIMENS
        if (
            said <= SPECIMENS | SETTINGS | PATIENTS
            and not numbered
            and (said or name.casefold().strip(".") in COUNTERS)
        ):
            return "description"
    elif said <= SPECIMENS | PATIENTS and not any(map(str.isdigit, words)):
        return "grade"
    return "unknown"


def names_only_a_person(name: str) -> bool:
    """Whether the name is like "Reader 1 ISUP". One like "Reader 1 cancer" may be their other answer."""
    rest = [word for word in _words(name) if word not in PEOPLE | TITLES | GRADES | FILLERS]
    return suggested_by(name) == "rater" and len(rest) <= 1


def series_of(name: str) -> str | None:
    """Return what the names of a numbered or lettered series share, such as p1 and p2, or A and B."""
    words = _words(name)
    marked = ["#" if word.isdigit() else word for word in words]
    if "#" not in marked and words and len(words[-1]) == 1:
        marked[-1] = "#"
    return " ".join(marked) if "#" in marked else None


def is_initials(name: str) -> bool:
    return re.fullmatch("[A-Z]{2,3}", name) is not None


def promises_gleason(name: str) -> bool:
    """Return whether a number in this column would be a Gleason pattern or score, and not a grade group."""
    words = set(_words(name))
    return not words.isdisjoint({"gleason", "gs", "primary", "secondary"}) and words.isdisjoint(
        {"group", "gg", "isup"}
    )


def _words(name: str) -> list[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", parted) if not unicodedata.combining(c))
    return re.findall(r"\d+|[^\W\d_]+", unaccented.casefold())
