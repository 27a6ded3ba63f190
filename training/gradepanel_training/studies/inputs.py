"""Opening the table and the bundles that a study names."""

from gradepanel.bundles.bundle import load_bundle
from gradepanel.tasks.task_files import load_task
from gradepanel_training.evaluation.plan import Request
from gradepanel_training.progress import Report
from gradepanel_training.ratings.header import RESERVED, header_key
from gradepanel_training.ratings.ratings import Ratings, RatingsError
from gradepanel_training.ratings.table import read_ratings
from gradepanel_training.ratings.table_join import COHORT
from gradepanel_training.studies.study import Study


def open_inputs(study: Study, report: Report) -> tuple[Ratings, Request]:
    step = study.evaluate
    model, start_from = (load_bundle(path) if path else None for path in (step.model, step.start_from))
    options = {name: value for name, value in step if name not in ("model", "start_from", "skip_missing")}
    request = Request(**options, model=model, start_from=start_from, goal=study.flag, seed=study.seed)
    task = model.manifest.task if model and not study.task else load_task(str(study.task))

    # A column that the user breaks figures down by is not a rater's.
    known = RESERVED | {COHORT} if study.join else RESERVED
    describing = [column for column in step.by if header_key(column) not in known]
    layout = study.layout.model_copy(update={"ignore_columns": (*study.layout.ignore_columns, *describing)})
    try:
        ratings = read_ratings(study.table, task, layout=layout)
    except RatingsError as error:
        if any(f"--ignore-column {column!r}" in str(error) for column in describing):
            raise RatingsError(str(error).replace("--ignore-column", "--by", 1)) from error
        raise
    report(ratings.summary())
    return ratings, request
