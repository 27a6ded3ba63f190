"""What a map has been shown to get right, in plain sentences for its card and for the terminal."""

from gradepanel.maps.validation import MapValidation
from gradepanel.tasks.task import Task
from gradepanel_training.ratings.phrases import count_of

_CASES = {"outlines": "outlined slide", "patches": "patch", "lengths": "case"}


def map_sentences(validation: MapValidation, task: Task) -> list[str]:
    found = "tumour" if task.first_is_healthy else " or ".join(task.classes[1:])
    named = {f"Dice for {found}": validation.dice, "kappa by tile": validation.kappa}
    figures = [f"{name} {value:z.2f}" for name, value in named.items() if value is not None]
    if task.first_is_healthy and (length := validation.agreement.get("tumour_length_mm")):
        figures.append(f"median error in tumour length {length.median_error:.2f} mm")
    if share := validation.agreement.get("G4"):
        figures.append(f"percent pattern 4 off by a median of {100 * share.median_error:.0f} points")
    cases = count_of(validation.cases, f"held-out {_CASES[validation.against]}")
    return [*([f"The map, on {cases}: {', '.join(figures)}."] if figures else []), *validation.shortfalls]
