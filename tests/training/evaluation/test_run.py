import html
import json
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from gradepanel import GradepanelError, load_task
from gradepanel_training import evaluate, read_ratings

QUICK = {"epochs": 8, "fold_models": 2, "learning_rate": 0.01}
"""At the usual rate, models this briefly trained are too unsure to clear any case."""
MARKUP = "<script>$\\x$"


def evaluated(ratings, features, out, **options):
    metrics = evaluate(
        ratings, features, out, folds=2, settings=QUICK, workers=1, report=lambda _: None, **options
    )
    page = (out / "report.html").read_text()
    assert json.loads((out / "metrics.json").read_text()) == metrics
    assert [line for line in metrics["headline"].splitlines() if line not in html.unescape(page)] == []
    return SimpleNamespace(metrics=metrics, page=page, cases=pd.read_csv(out / "predictions.csv"))


@pytest.fixture(scope="module")
def run(cohort, features, tmp_path_factory):
    table = replace(
        cohort.table,
        raters=(MARKUP, *cohort.table.raters[1:]),
        patients=tuple(f"={patient}" for patient in cohort.table.patients),
        columns={"site": (MARKUP, "North", " north") * 50},
    )
    return evaluated(table, features, tmp_path_factory.mktemp("out"), methods=["ldm", "panel"], by=["site"])


def test_the_report_opens_with_what_is_cleared_and_missed_and_calls_simulated_data_simulated(run):
    cases = run.cases[run.cases.method == (best := run.metrics["recommended"])]
    cleared, diseased = cases.flagged == 0, cases.reference.isin(["LGD", "HGD"])
    assert run.metrics["headline"].startswith(
        f"{best} cleared {cleared.sum()} of 150 held-out cases. "
        f"Of the {diseased.sum()} that were LGD or above, it cleared {(cleared & diseased).sum()} as NDBE"
    )
    assert f"Use {best}:" in run.metrics["headline"]
    assert "simulated" in run.metrics["headline"]


def test_prior_joins_every_comparison_on_the_same_folds(run):
    assert list(run.metrics["methods"]) == ["prior", "consensus", "panel", "ldm"]
    folds = run.cases.pivot(index="case", columns="method", values="fold")
    assert folds.shape == (150, 4)
    assert (folds.nunique(axis=1) == 1).all()


def test_the_figures_follow_from_the_predictions(run):
    grades = ["NDBE", "LGD", "HGD"]
    for method, cases in run.cases.groupby("method"):
        means = {key: figure["mean"] for key, figure in run.metrics["methods"][method].items()}
        graded = cases[cases[[f"votes_{grade}" for grade in grades]].sum(axis=1) > 0]
        votes, said = (graded[[f"{kind}_{grade}" for grade in grades]] for kind in ("votes", "p"))
        assert means["kl"] == pytest.approx(entropy(votes, said, axis=1).mean(), abs=1e-4)
        assert means["flagged"] == pytest.approx(cases.flagged.mean())
        assert means["cleared_share"] == pytest.approx(1 - means["flagged"])
        assert means["missed_share"] == pytest.approx((cases.flagged == 0)[cases.reference != "NDBE"].mean())
        if not cases.flagged.all():
            assert means["cleared_error"] == pytest.approx(
                (cases.grade != cases.reference)[cases.flagged == 0].mean()
            )
        if method != "prior":
            promised = "spearman auc kappa f1 ece split_brier split_predicted split_observed set_coverage"
            assert None not in [means[key] for key in promised.split()]


def test_on_real_skin_slides_few_malignant_ones_are_cleared_and_the_headline_counts_them(real_data, tmp_path):
    skin = real_data / "skin"
    ratings = read_ratings(skin / "ratings.csv", load_task(skin / "task.toml"))
    metrics = evaluate(
        ratings, skin / "features", tmp_path, methods=["hod"], workers=1, report=lambda _: None
    )
    cases = pd.read_csv(tmp_path / "predictions.csv").query("method == 'hod' and flagged == 0")
    missed, wrong = (
        ((cases.grade != cases.reference) & (cases.grade == "benign")).sum(),
        cases.grade != cases.reference,
    )
    assert missed <= 4
    assert metrics["headline"].startswith(
        f"hod cleared {len(cases)} of 215 held-out cases. "
        f"Of the 93 that were malignant, it cleared {missed} as benign"
    )
    means = {key: figure["mean"] for key, figure in metrics["methods"]["hod"].items()}
    figures = means["cleared_share"], means["missed_share"], means["cleared_error"]
    assert figures == pytest.approx((len(cases) / 215, missed / 93, wrong.mean()))


def test_a_breakdown_joins_spellings_and_adds_up_to_the_whole(run):
    groups = run.metrics["by"]["site"]
    assert {name: group["cases"] for name, group in groups.items()} == {MARKUP: 50, "North": 100}
    flagged = sum(group["cases"] * group["methods"]["ldm"]["flagged"]["mean"] for group in groups.values())
    assert flagged == pytest.approx(150 * run.metrics["methods"]["ldm"]["flagged"]["mean"])


def test_the_report_holds_every_plot_and_needs_no_other_file(run):
    assert all(
        address.startswith("data:image/png") for address in re.findall(r'(?:src|href)="(.*?)"', run.page)
    )
    assert {html.unescape(title) for title in re.findall(r'alt="(.*?)"', run.page)} >= {
        "Entropy, model against raters",
        "Example distributions",
        "Rejection curves",
        "Confidence against accuracy",
        "Splits, predicted against observed",
        "ldm: the raters in the latent space",
        "ldm: grades across that plane",
        "Agreement between each pair of raters",
        "Own against consensus F1",
        "Panels' F1 by label set",
    }


def test_users_text_stays_text(run):
    assert "<script" not in run.page
    assert html.escape(MARKUP) in run.page
    assert run.cases.patient.str.startswith("'=").all()


def test_with_shuffled_rating_rows_the_report_says_that_nothing_beats_the_frequencies(
    cohort, features, tmp_path
):
    table, order = cohort.table, np.random.default_rng(0).permutation(150)
    shuffled = replace(table, answers=table.answers[order], consensus=table.consensus[order])
    metrics = evaluated(shuffled, features, tmp_path, methods=["hod"]).metrics
    assert metrics["recommended"] is None
    assert "No method beats the class frequencies" in metrics["headline"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["lmd"]}, "No method 'lmd'"),
        ({"by": ["ward"]}, "No column 'ward'"),
        ({"folds": 99}, "needs 198 patients"),
        ({"repeats": 0}, "--repeats is 0"),
        ({"settings": {"depth": 3}}, "No setting 'depth'"),
    ],
)
def test_a_mistake_is_refused_and_keeps_the_last_report(cohort, features, tmp_path, options, message):
    (tmp_path / "report.html").write_text("earlier")
    with pytest.raises(GradepanelError, match=message):
        evaluate(cohort.table, features, tmp_path, **options)
    assert (tmp_path / "report.html").read_text() == "earlier"
