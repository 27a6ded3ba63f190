"""From posting a slide to having its verdict on an idle queue, less the time to grade it in this process."""

import time
from statistics import median

from benchmarks.drill.sites import Slides, site_in

from gradepanel import Grader, load_bundle

ROUNDS = 5


def seconds_of(action, *arguments, **options):
    began = time.perf_counter()
    return action(*arguments, **options), time.perf_counter() - began


def run(kind, options):
    with site_in(options.work / "overhead", kind) as (site, _):
        site.serve()
        slides, grader, bundle = Slides(site.folder, 2240), Grader("cpu"), load_bundle(site.models / "ldm")
        own, added = [], []
        for number in range(ROUNDS + 1):
            verdict, alone = seconds_of(grader.grade, slides.path, bundle)
            form = slides.form(number) | {"headers": {"Prefer": "wait=90"}}
            answer, served = seconds_of(site.client.post, "/v1/analyses", **form)
            assert answer.json()["verdict"]["distribution"] == verdict.distribution
            # The first round loads the encoder, on both sides.
            if number:
                own.append(alone)
                added.append(served - alone)
    result = f"{median(added):.2f} s, at most {max(added):.2f} s"
    return [(f"added to {median(own):.2f} s of grading", "< 1 s", result, max(added) < 1)]
