import pytest

from gradepanel_training.ratings.files import describe_missing, match_files
from gradepanel_training.ratings.ratings import RatingsError


@pytest.fixture
def match(read, tmp_path):
    def match(cases, files):
        for name in files:
            (tmp_path / name).touch()
        ratings = read("A,case,slides\n" + "".join(f"LGD,{case}\n" for case in cases))
        matches = match_files(ratings, tmp_path, (".h5", ".jpg", ".png"))
        return [[path.name for path in paths] for paths in matches]

    return match


@pytest.mark.parametrize(
    ("case", "files", "found"),
    [
        ("1", ["1.h5", "1.txt", "11.h5", "._1.h5"], ["1.h5"]),
        ("1.jpg", ["1.h5"], ["1.h5"]),
        ("1.jpg", ["1.jpg", "1.png"], ["1.jpg"]),
        ("s1.SVS", ["S1.H5"], ["S1.H5"]),
        ("S1.2", ["S1.h5", "S1.2.h5"], ["S1.2.h5"]),
        ("S1.2", ["S1.h5"], []),
        ("S1", ["S1.2.h5"], []),
        ("a.ome.tif", ["a.ome.h5"], ["a.ome.h5"]),
        ("a", ["a.svs.h5"], ["a.svs.h5"]),
        ("007", ["7.h5"], []),
        ("x,a.svs;b", ["a.h5", "b.h5", "x.h5"], ["a.h5", "b.h5"]),
        ("x,a.svs;b", ["a.h5", "x.h5"], []),
    ],
)
def test_a_case_finds_its_own_files_and_no_others(match, case, files, found):
    assert match([case], files) == [found]


def test_a_name_that_fits_two_files_is_refused(match):
    with pytest.raises(RatingsError, match=r"'1' \(row 2\) could be any of 1.jpg, 1.png"):
        match(["1"], ["1.jpg", "1.png"])


def test_a_file_claimed_by_two_cases_is_refused(match):
    with pytest.raises(RatingsError, match=r"'1.svs' \(row 2\) and by case '1.ndpi' \(row 3\)"):
        match(["1.svs", "1.ndpi"], ["1.h5"])


def test_missing_cases_are_named_with_their_rows_then_counted(read, tmp_path):
    ratings = read("case,A\n" + "".join(f"c{n},LGD\n" for n in range(9)))
    (tmp_path / "c0.h5").touch()
    matches = match_files(ratings, tmp_path, [".h5"])
    assert "8 of 9 cases: 'c1' (row 3)," in describe_missing(ratings, matches)
    assert describe_missing(ratings, matches).endswith("(row 7) and 3 more.")
    assert describe_missing(ratings.subset([0]), matches[:1]) is None
