import json

import pytest
from typer.testing import CliRunner

from gradepanel_cli.main import app
from gradepanel_training.ratings.ratings import RatingsError


def raters(*arguments):
    return CliRunner().invoke(app, ["raters", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    def table(text):
        (tmp_path / "ratings.csv").write_text(text)
        return tmp_path / "ratings.csv"

    return table


@pytest.mark.parametrize(
    ("name", "task", "size", "figures", "digits"),
    [
        ("krippendorff-example", "one-to-five", (12, 4, 41), (0.743, 0.815, None), 3),
        ("cervix-7-raters", "one-to-five", (118, 7, 826), (0.3551, 0.6328, 0.3543), 4),
        ("prostate-20-raters", "zero-to-four", (240, 20, 4800), (0.5477, 0.7615, 0.5476), 4),
    ],
)
def test_public_tables_give_their_known_figures(real_data, name, task, size, figures, digits):
    tables = real_data / "tables"
    report = json.loads(raters(tables / f"{name}.csv", "--task", tables / f"{task}.toml", "--json").stdout)
    assert (report["cases"], report["raters"], report["ratings"]) == size
    found = [report[key] for key in ("alpha_nominal", "alpha_ordinal", "fleiss_kappa")]
    assert tuple(figure and round(figure, digits) for figure in found) == figures


@pytest.mark.parametrize(("name", "size"), [("skin", "215 cases"), ("mitosis", "2,107 cases")])
def test_public_cohorts_are_read_without_options(real_data, name, size):
    result = raters(real_data / name / "ratings.csv", "--task", real_data / name / "task.toml")
    assert result.stderr.startswith(size)
    assert "(consensus)" in result.stderr
    assert "Leans to" in result.stdout


def test_layout_options_reach_the_reader_and_the_summary_goes_to_stderr(table):
    path = table("id;dx;p1;p2;p3;age\na;2;1;2;2;61\nb;1;1;0;1;70\n")
    options = ["--consensus-column", "dx", "--rater-pattern", "p?", "--code", "0=not rated"]
    result = raters(path, "--task", "barrett", "--json", *options, "--code", "1=NDBE", "--code", "2=LGD")
    assert "3 raters: p1, p2, p3\nGrades: NDBE (3), LGD (2), HGD (0), IND (0)" in result.stderr
    report = json.loads(result.stdout)
    first = report["per_case"][0]
    assert (first["consensus"], first["majority"], first["agreed"]) == ("LGD", "LGD", None)
    assert [pair["cases"] for pair in report["pairs"]] == [1, 2, 1]
    assert [rater["participation"] for rater in report["per_rater"]] == [1, 0.5, 1]


@pytest.mark.parametrize("codes", [["--code", "NDBE"], ["--code", "1=NDBE", "--code", "1=LGD"]])
def test_a_malformed_code_is_refused(table, codes):
    with pytest.raises(RatingsError, match="--code"):
        raters(table("case,A\na,1\n"), "--task", "barrett", *codes)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_one_rater_gives_nulls_and_a_plain_sentence(table):
    path = table("case,A\na,LGD\nb,HGD\n")
    report = json.loads(raters(path, "--task", "barrett", "--json").stdout)
    assert {report[key] for key in ("alpha_nominal", "alpha_ordinal", "fleiss_kappa", "split_share")} == {
        None
    }
    assert report["per_rater"][0]["lean"] is None
    assert "no agreement to measure" in raters(path, "--task", "barrett").stdout


def test_names_are_never_taken_as_markup(table):
    result = raters(table("case,[/b],:smile:\n[red]a,LGD,HGD\nb,LGD,LGD\n"), "--task", "barrett")
    assert "[/b], :smile:" in result.stderr
    assert "[/b] and :smile:" in result.stdout
    assert "[red]a" in result.stdout


def test_the_page_is_written_beside_the_json_and_never_over_the_table(table, tmp_path):
    path = table("case,A,B\n" + "".join(f"c{at},LGD,{'HGD' if at % 3 else 'LGD'}\n" for at in range(30)))
    result = raters(path, "--task", "barrett", "--json", "--html", tmp_path / "new" / "page.html")
    lean = json.loads(result.stdout)["per_rater"][1]["lean_interval"]
    shown = f"{lean['low']:+.2f} to {lean['high']:+.2f}"
    assert "B grades higher than colleagues" in (page := (tmp_path / "new" / "page.html").read_text())
    assert shown in page
    assert shown in raters(path, "--task", "barrett").stdout
    assert raters(path, "--task", "barrett", "--html", path).exit_code == 2
