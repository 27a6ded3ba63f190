"""Does the promise hold, and what does it cost? On simulated bags, where the true rates can be counted.

One model is trained. Each draw calibrates it on 1,000 patients from a large population, and the policy's true
error is then counted on the whole population.

    python benchmarks/promise.py [--draws 200]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from gradepanel import load_task
from gradepanel_training import Goal, read_ratings, simulate
from gradepanel_training.calibrating.outcomes import diseased, undercalled, wrong
from gradepanel_training.calibrating.predictions import Predictions
from gradepanel_training.calibrating.triage import fit_triage
from gradepanel_training.cohort import Cohort, load_cohort
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.scoring.figures import figures
from gradepanel_training.scoring.scored import Scored, score

TASK = load_task("isup")
PATIENTS = 1000
GOALS = {
    "--max-error 0.05": Goal(max_error=0.05),
    "--max-error 0.05 --errors boundary": Goal(max_error=0.05, errors="boundary"),
    "--max-missed 0.05 --boundary GG2": Goal(max_missed=0.05, boundary="GG2"),
    "--max-error 0.05 --max-missed 0.05 --boundary GG2": Goal(
        max_error=0.05, max_missed=0.05, boundary="GG2"
    ),
}


def simulated(folder: Path, cases: int, seed: int) -> Cohort:
    simulate(folder, TASK, cases=cases, seed=seed, bags=True)
    return load_cohort(read_ratings(folder / "ratings.csv", TASK), folder / "features")


def draw(population: Predictions, seed: int) -> Predictions:
    """With replacement, so that the population's rates are exactly the true ones."""
    drawn = population.subset(np.random.default_rng(seed).integers(len(population), size=PATIENTS))
    names = tuple(map(str, range(PATIENTS)))
    return replace(drawn, ratings=replace(drawn.ratings, cases=names, patients=names))


def judge(scored: Scored, goal: Goal) -> tuple[bool, bool, float]:
    """Whether each bound is broken, and the most that any threshold on doubt could clear within both."""
    reference, cleared = scored.ratings.reference, ~scored.flagged
    errors = wrong(TASK, scored.grade, reference, goal.errors)
    misses = undercalled(TASK, scored.grade, reference, "GG2")
    max_error, max_missed = (
        goal.max_error or 1,
        (goal.max_missed or 1) * diseased(TASK, reference, "GG2").sum(),
    )
    order = np.argsort(scored.doubt)
    within = errors[order].cumsum() <= max_error * np.arange(1, len(order) + 1)
    within &= misses[order].cumsum() <= max_missed
    hindsight = (np.flatnonzero(within)[-1] + 1) / len(order)
    return errors[cleared].sum() > max_error * cleared.sum(), misses[cleared].sum() > max_missed, hindsight


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    draws = parser.parse_args().draws
    with tempfile.TemporaryDirectory() as scratch:
        cohort, others = (
            simulated(Path(scratch, "train"), 1500, 0),
            simulated(Path(scratch, "all"), 15_000, 1),
        )
        model = Fitter(cohort).fit("hod")
        train, population = (
            Predictions.of(cohort, model.out_of_fold),
            Predictions.of(others, model.opinions(others)),
        )

    print(
        "| Goal | Error bound broken | Missed bound broken | Cleared | Best in hindsight | Ratio | Set coverage | Set size |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, goal in GOALS.items():
        rows = []
        for seed in range(draws):
            scored = score(
                population, fit_triage(train, np.ones(len(train), bool), draw(population, seed), goal, seed)
            )
            votes = population.ratings.counts
            coverage = ((votes * scored.grade_set).sum(axis=1) / votes.sum(axis=1)).mean()
            rows.append(
                (
                    *judge(scored, goal),
                    1 - scored.flagged.mean(),
                    coverage,
                    scored.grade_set.sum(axis=1).mean(),
                )
            )
        errors, misses, hindsight, cleared, coverage, size = np.mean(rows, axis=0)
        broken = [
            f"{round(share * draws)} of {draws}" if bound else ""
            for share, bound in ((errors, goal.max_error), (misses, goal.max_missed))
        ]
        print(
            f"| `{name}` | {' | '.join(broken)} | {cleared:.1%} | {hindsight:.1%} | {cleared / hindsight:.2f} "
            f"| {coverage:.1%} | {size:.2f} |",
            flush=True,
        )
    print(f"\nThe model's KL on the population is {figures(scored)['kl']:.3f}.")


if __name__ == "__main__":
    main()
