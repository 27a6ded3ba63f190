"""The demo's steps, in order."""

import shlex
import signal
from contextlib import suppress
from pathlib import Path

from gradepanel.errors import GradepanelError
from gradepanel_cli.demo.preparation import TASK, prepare_fresh_cohort, prepare_models
from gradepanel_cli.demo.server import HOST, free_port, post_slide, running_service
from gradepanel_cli.demo.table import LEGEND, verdict_table
from gradepanel_cli.progress import stderr
from gradepanel_cli.verdicts import stdout
from gradepanel_service.database.migration import open_database
from gradepanel_service.keys.issuing import create_key
from gradepanel_service.settings import load_settings
from gradepanel_training.bundling.findings import findings
from gradepanel_training.ratings.table import read_ratings


def run_demo(port: int, *, keep_serving: bool) -> None:
    # So that the service stops with the demo, however that is asked to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = load_settings()
    free_port(port)
    workshop = settings.home / "demo"
    bundles = prepare_models(workshop, settings.models)
    fresh = prepare_fresh_cohort(workshop)
    ratings = read_ratings(fresh / "ratings.csv", TASK)
    slides = [fresh / "slides" / f"{case}.tiff" for case in ratings.cases]

    key, port, log = (
        create_key(open_database(settings), "demo", "lis"),
        free_port(port),
        workshop / "service.log",
    )
    stderr.print(f"Starting the service, and posting {len(slides)} slides that the models have never seen.")
    with running_service(port, key, log) as (service, client):
        verdicts = [[post_slide(client, slide, bundle.name) for bundle in bundles] for slide in slides]
        stdout.print(verdict_table(ratings, verdicts), soft_wrap=False)
        stdout.print(LEGEND, style="dim", soft_wrap=False)
        stdout.print(f"\nFrom the model card of {bundles[0].name}, in {bundles[0].folder}:")
        for sentence in findings(bundles[0].manifest):
            stdout.print(f"- {sentence}", soft_wrap=False)
        if keep_serving:
            stdout.print(f"\nServing at http://{HOST}:{port} until Ctrl-C. Try it:\n")
            stdout.print(_curl_line(port, key, slides[0], bundles[0].name))
            with suppress(KeyboardInterrupt):
                if service.wait():
                    raise GradepanelError(f"The service stopped. Its log is {log}.")


def _curl_line(port: int, key: str, slide: Path, model: str) -> str:
    headers = ["-H", f"Authorization: Bearer {key}", "-H", "Prefer: wait=60"]
    form = ["-F", f"model={model}", "-F", f"file=@{slide}"]
    return shlex.join(["curl", *headers, *form, f"http://{HOST}:{port}/v1/analyses"])
