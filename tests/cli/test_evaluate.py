import json

import pandas as pd
import pytest
from tests.support.cohorts import simulated_cohort
from typer.testing import CliRunner

from gradepanel import GradepanelError
from gradepanel_cli.main import app


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One rater, and a column that would pass for a second."""
    folder = tmp_path_factory.mktemp("cohort")
    simulated_cohort(folder, "barrett", cases=60, raters=1, tiles=4, features=12)
    pd.read_csv(folder / "ratings.csv").assign(ward=["1", "2"] * 30).to_csv(
        folder / "ratings.csv", index=False
    )
    return folder


def evaluate(folder, options):
    paths = [folder / "ratings.csv", "--features", folder / "features", "--out", folder / "out"]
    return CliRunner().invoke(app, ["evaluate", *map(str, paths), *options.split()], catch_exceptions=False)


def test_a_lone_raters_table_is_summed_up_first_and_then_evaluated(folder):
    options = "--method Panel --folds 2 --repeats 2 --by ward --set epochs=2 --set fold_models=2 --workers 1"
    result = evaluate(folder, f"--task barrett {options}")
    metrics = json.loads((folder / "out/metrics.json").read_text())
    assert result.stderr.index("1 rater: rater_01\nGrades: NDBE (") < result.stderr.index("Cross-validating")
    assert result.stdout.startswith(metrics["headline"])
    assert set(metrics["by"]["ward"]) == {"1", "2"}
    assert metrics["methods"]["panel"]["kl"]["sd"] > 0
    assert metrics["methods"]["panel"]["split_brier"]["mean"] is None
    page = (folder / "out/report.html").read_text()
    assert "No scored case has two ratings" in page
    assert "Virtual panels" not in page


def test_a_task_is_needed_without_a_model(folder):
    result = evaluate(folder, "")
    assert result.exit_code == 2
    assert "it is needed" in result.stderr


def test_a_missing_column_is_blamed_on_the_option_that_named_it(folder):
    with pytest.raises(GradepanelError, match="--by 'lab' matches no column"):
        evaluate(folder, "--task barrett --by lab")


def test_the_study_file_beside_a_report_repeats_it_from_anywhere(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    options = "--method hod --folds 2 --by ward --seed 3 --set epochs=2 --set fold_models=2 --set width=none"
    first = CliRunner().invoke(
        app,
        f"evaluate ratings.csv --features features --out first --task barrett --workers 1 {options} "
        "--review-share 0.5 --code X=LGD",
        catch_exceptions=False,
    )
    monkeypatch.chdir(tmp_path)
    study = ["study", str(folder / "first/study.toml"), "--workers", "1", "--out", "again"]
    checked = CliRunner().invoke(app, [*study, "--check"], catch_exceptions=False)
    assert "It would compare prior, hod, with 60 cases" in checked.stdout
    assert list(tmp_path.iterdir()) == []

    (tmp_path / "again").mkdir()
    (tmp_path / "again/study.toml").write_text("# my own")
    again = CliRunner().invoke(app, study, catch_exceptions=False)
    assert first.exit_code == again.exit_code == 0
    for name in ("metrics.json", "predictions.csv"):
        assert (tmp_path / "again" / name).read_bytes() == (folder / "first" / name).read_bytes()
    assert (tmp_path / "again/study.toml").read_text() == "# my own"
