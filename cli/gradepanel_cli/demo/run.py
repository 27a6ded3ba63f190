"""The demo's steps, in order."""

import shlex
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gradepanel.bundles.bundle import Bundle
from gradepanel.errors import GradepanelError
from gradepanel_cli.demo.lis import post_cohort
from gradepanel_cli.demo.preparation import TASK, prepare_fresh_cohort, prepare_models
from gradepanel_cli.demo.readers import READER, new_password, read_flagged_cases
from gradepanel_cli.demo.server import HOST, free_port, running_service
from gradepanel_cli.demo.table import LEGEND, small_focus_summary, verdict_table
from gradepanel_cli.progress import stderr
from gradepanel_cli.verdicts import stdout
from gradepanel_service.auth.keys.service import create_key
from gradepanel_service.cases.analyses.schemas import Analysis
from gradepanel_service.infra.migration import open_database
from gradepanel_service.infra.settings import Settings, load_settings
from gradepanel_training.bundles.result_sentences import result_sentences
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.ratings.table import read_ratings


def run_demo(port: int, *, keep_serving: bool) -> None:
    # So that the service stops with the demo, however that is asked to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    given = load_settings()
    free_port(port)
    workshop = given.home / "demo"
    bundles = prepare_models(workshop, given.models)
    fresh = prepare_fresh_cohort(workshop)
    ratings = read_ratings(fresh / "ratings.csv", TASK)
    slides = [fresh / "slides" / f"{case}.tiff" for case in ratings.cases]

    # A site of its own, so that simulated cases and reads never reach a real worklist.
    settings = Settings.model_construct(home=workshop / "site", models=given.models, device=given.device)
    database, port, log = open_database(settings), free_port(port), workshop / "service.log"
    key = create_key(database, "demo", "lis")
    stderr.print(f"Starting the service, and posting {len(slides)} slides that the models have never seen.")
    with running_service(settings, port, key, log) as (service, client):
        analyses = list(post_cohort(client, ratings, slides, bundles))
        read_flagged_cases(client, database, ratings, [row[0] for row in analyses])
        _print_verdicts(ratings, analyses, bundles[0])
        if keep_serving:
            stdout.print("\nServing until Ctrl-C. Post a slide as a LIS would:\n")
            stdout.print(_curl_line(port, key, slides[0], bundles[0].name))
            stdout.print("\nOr review the slides. Simulated colleagues have already read the flagged ones.\n")
            stdout.print(f"  Open      http://{HOST}:{port}/\n  Name      {READER}")
            stdout.print(f"  Password  {new_password(database)}")
            with suppress(KeyboardInterrupt):
                if service.wait():
                    raise GradepanelError(f"The service stopped. Its log is {log}.")


def _print_verdicts(ratings: Ratings, analyses: Sequence[Sequence[Analysis]], bundle: Bundle) -> None:
    verdicts = [[analysis.verdict for analysis in row if analysis.verdict] for row in analyses]
    stdout.print(verdict_table(ratings, verdicts), soft_wrap=False)
    stdout.print(LEGEND, style="dim", soft_wrap=False)
    stdout.print(small_focus_summary(ratings.cases[-1], verdicts[-1]), soft_wrap=False)
    stdout.print(f"\nFrom the model card of {bundle.name}, in {bundle.folder}:")
    for sentence in result_sentences(bundle.manifest):
        stdout.print(f"- {sentence}", soft_wrap=False)


def _curl_line(port: int, key: str, slide: Path, model: str) -> str:
    headers = ["-H", f"Authorization: Bearer {key}", "-H", "Prefer: wait=60"]
    form = ["-F", f"model={model}", "-F", f"file=@{slide}"]
    return shlex.join(["curl", *headers, *form, f"http://{HOST}:{port}/v1/analyses"])
