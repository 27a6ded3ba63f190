import shutil

import pydicom
import pytest
from tests.support.packed_slides import write_dicom, write_mirax
from tests.support.slides import tissue_picture

from gradepanel.slides.formats.listing import describe_left_out, list_tree, suffixes_of
from gradepanel.tasks.task_files import load_task

PICTURE = tissue_picture(512, 512)
SLIDES = suffixes_of(load_task("isup"))


def found(folder, suffixes=SLIDES):
    listing = list_tree(folder, suffixes)
    return [[str(path.relative_to(folder)) for path in part] for part in (listing.slides, listing.refused)]


def test_an_export_with_an_index_at_its_top_is_as_many_slides_as_it_has_series(tmp_path):
    for name in ("P1/study/a", "P1/study/b", "P2/study/a"):
        write_dicom(tmp_path / name, PICTURE, name="IM{}")
    index = pydicom.dcmread(tmp_path / "P1/study/a/IM0")
    index.SOPClassUID = pydicom.uid.MediaStorageDirectoryStorage
    index.save_as(tmp_path / "DICOMDIR", enforce_file_format=True)
    assert found(tmp_path) == [["P1/study/a", "P1/study/b", "P2/study/a"], []]
    assert found(tmp_path / "P1/study/a") == [["."], []]


def test_a_mirax_file_and_its_folder_are_one_slide(tmp_path):
    for name in "abc":
        write_mirax(tmp_path / f"{name}.mrxs", PICTURE)
    (tmp_path / "b.mrxs").unlink()
    shutil.rmtree(tmp_path / "c")
    assert found(tmp_path) == [["a.mrxs", "b", "c.mrxs"], []]


def test_among_other_slides_only_a_series_of_one_file_is_a_slide(tmp_path):
    write_dicom(tmp_path, PICTURE, name="a{}.dcm", downsamples=(1,))
    write_dicom(tmp_path, PICTURE, name="b{}.dcm")
    assert found(tmp_path) == [["a1.dcm"], ["b1.dcm"]]


def test_what_is_left_of_a_damaged_series_is_no_slide(tmp_path):
    write_dicom(tmp_path, PICTURE)
    (tmp_path / "image2.dcm").write_bytes(b"")
    assert found(tmp_path) == [["."], []]
    (tmp_path / "other.svs").touch()
    assert found(tmp_path) == [["other.svs"], ["image0.dcm"]]


def test_a_circle_of_links_ends_and_a_broken_link_is_still_a_slide(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "back").symlink_to(tmp_path)
    (tmp_path / "inner" / "a.svs").symlink_to("unmounted")
    assert found(tmp_path) == [["inner/a.svs"], []]


@pytest.mark.parametrize(
    ("task", "taken", "left"), [("isup", "z.svs", "z.png"), ("gleason", "z.png", "z.svs")]
)
def test_many_files_of_one_kind_hide_no_other_that_is_left_out(tmp_path, task, taken, left):
    for name in (*(f"{number}.xml" for number in range(50)), "z.svs", "z.png", ".DS_Store"):
        (tmp_path / name).touch()
    listing = list_tree(tmp_path, suffixes_of(load_task(task)))
    assert listing.slides == [tmp_path / taken]
    notes, other = describe_left_out(tmp_path, listing)
    assert notes.endswith("and 45 more")
    assert other.endswith(left)
