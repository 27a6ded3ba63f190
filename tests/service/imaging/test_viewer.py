import asyncio
import json
import os
import signal
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from sqlalchemy import update
from tests.support.packed_slides import write_dicom, write_mirax, zip_of
from tests.support.service import Caller, children_of, freeze, in_store, is_alive, refusal
from tests.support.slides import corrupt_tiles, levels_apart, swapping_profile, tissue_picture, write_slide
from tests.support.viewer import address_of, pixels_of
from tests.support.waiting import eventually

from gradepanel_service.imaging.viewer import open_slides
from gradepanel_service.imaging.viewer.messages import ORDERS_AT_ONCE, ThumbnailOrder, TileOrder
from gradepanel_service.imaging.viewer.open_slides import OpenSlides
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import Slide

PICTURE = tissue_picture(1100, 600, 31)
VIEWS = ("pyramid", "tiles/0/0_0.jpg", "thumbnail.jpg")
once = pytest.mark.only("sqlite")


def own_slide(folder, seed):
    """Its bytes are no other test's, so neither is its file or its process."""
    return write_slide(folder / f"{seed}.tif", tissue_picture(512, 512, 3100 + seed))


def level_of(caller, address, level, width, height):
    def tile(x, y):
        return pixels_of(caller("GET", f"{address}/tiles/{level}/{x}_{y}.jpg").content)

    columns, rows = (range(-(-side // (512 << level))) for side in (width, height))
    return np.vstack([np.hstack([tile(x, y) for x in columns]) for y in rows])


def slide_processes(server):
    return {pid for child in children_of(server, "viewer.child") for pid in children_of(child)}


def opened(site, caller, path):
    """The slide's address, and the id of the process that shows it."""
    address = address_of(caller.upload(path))
    before = slide_processes(site.server.popen.pid)
    caller.get(f"{address}/pyramid")
    (pid,) = slide_processes(site.server.popen.pid) - before
    return address, pid


def zipped(write, name):
    def packed(folder):
        write(folder / "slide" / name, PICTURE)
        return zip_of(folder / "slide", folder / "slide.zip")

    return packed


def patch(folder):
    Image.fromarray(PICTURE).save(folder / "patch.png")
    return folder / "patch.png"


@once
@pytest.mark.parametrize(
    ("write", "model", "mpp"),
    [
        pytest.param(lambda folder: write_slide(folder / "a.tif", PICTURE), "ldm", 0.5, id="tiff"),
        pytest.param(zipped(write_dicom, "series"), "ldm", 0.5, id="zipped DICOM"),
        pytest.param(zipped(write_mirax, "a.mrxs"), "ldm", 0.5, id="zipped MIRAX"),
        pytest.param(patch, "patches", None, id="patch"),
    ],
)
def test_the_tiles_of_each_level_join_to_the_scan(lis, tmp_path, write, model, mpp):
    address = address_of(lis.upload(write(tmp_path), model))
    pyramid = lis.get(f"{address}/pyramid")
    assert pyramid["levels"] == 3
    assert (pyramid["mpp"] and pyramid["mpp"]["x"]) == pytest.approx(mpp)
    for level in range(3):
        scan = cv2.resize(PICTURE, (1100 >> level, 600 >> level), interpolation=cv2.INTER_AREA)
        joined = level_of(lis, address, level, pyramid["width"], pyramid["height"])
        assert levels_apart(joined[: len(scan), : scan.shape[1]], scan) < 6
    # The made series and the MIRAX file each have a green label.
    red, green, _ = pixels_of(lis("GET", f"{address}/thumbnail.jpg").content).mean(axis=(0, 1))
    assert red > green + 20


@once
def test_a_slide_that_got_no_grade_can_still_be_seen(lis, scans):
    unscaled = write_slide(scans / "unscaled.tif", PICTURE, mpp=None)
    analysis = lis.submit(unscaled, {"path": str(own_slide(scans, 0)), "stain": "p63"}).json()
    assert analysis["verdict"]["outcome"] == "not_gradable"
    for (slide,), scaled in ((analysis["slides"], False), (analysis["other_slides"], True)):
        assert bool(lis.get(f"/v1/slides/{slide['id']}/pyramid")["mpp"]) == scaled
        assert lis("GET", f"/v1/slides/{slide['id']}/tiles/0/0_0.jpg").status_code == 200
    given = address_of(lis.upload(unscaled, slide_mpp=0.3))
    assert lis.get(f"{given}/pyramid")["mpp"] == {"x": 0.3, "y": 0.3, "source": "given"}


@once
def test_the_colour_profile_is_applied_unless_raw_colours_are_asked_for(lis, tmp_path):
    address = address_of(lis.upload(write_slide(tmp_path / "a.tif", PICTURE, iccprofile=swapping_profile())))
    assert lis.get(f"{address}/pyramid")["colour_profile"] == "applied"
    for query, colours in (("", PICTURE[..., ::-1]), ("?colour=raw", PICTURE)):
        tile = pixels_of(lis("GET", f"{address}/tiles/0/0_0.jpg{query}").content)
        assert levels_apart(tile, colours[:512, :512]) < 4


@once
def test_only_a_picture_with_damage_says_so(lis, tmp_path):
    corrupt_tiles(path := write_slide(tmp_path / "a.tif", PICTURE, downsamples=(1,)), [0])
    address = address_of(lis.upload(path))
    for name, damaged in (("tiles/0/0_0", "true"), ("tiles/0/1_0", None), *[("thumbnail", "true")] * 2):
        assert lis("GET", f"{address}/{name}.jpg").headers.get("X-Slide-Damaged") == damaged


@once
def test_what_is_not_there_is_refused_with_the_reason(lis, slide, tmp_path):
    address = address_of(lis.upload(slide))
    for tile in ("3/0_0", "0/4_0", "2/0_1", "1000000000/0_0"):
        assert refusal(lis("GET", f"{address}/tiles/{tile}.jpg")) == (404, "not_found")
    assert refusal(lis("GET", f"{address}/tiles/0/-1_0.jpg")) == (422, "invalid_request")
    (tmp_path / "a.svs").write_text("no slide")
    junk = address_of(lis.upload(tmp_path / "a.svs"))
    for view in VIEWS:
        assert refusal(answer := lis("GET", f"{junk}/{view}")) == (409, "not_viewable")
        assert "no known slide format" in answer.json()["detail"]


def test_a_view_is_logged_once_and_kept_by_no_cache(site, lis, admin, slide):
    address, reader = address_of(lis.upload(slide)), Caller(site, "onlooker", "pathologist")
    for view in VIEWS * 2:
        answer = reader("GET", f"{address}/{view}")
        assert (answer.status_code, answer.headers["Cache-Control"]) == (200, "no-store")
    log = admin("GET", "/v1/audit", params={"subject": address.rpartition("/")[2]}).text.splitlines()
    entries = [(entry["actor"], entry["action"]) for entry in map(json.loads, log)]
    assert entries == [("onlooker", "slide.viewed"), ("onlooker", "thumbnail.viewed")]


def test_an_erased_slide_is_gone_at_once_and_leaves_no_picture(site, lis, tmp_path):
    write_dicom(tmp_path / "series", PICTURE)
    path, other = zip_of(tmp_path / "series", tmp_path / "a.zip"), Caller(site, f"{lis.name}-2", "lis")
    (address, pid), kept = opened(site, lis, path), other.upload(path)
    # Each temporary folder has a janitor, whose last argument it is.
    janitors = (Path(f"/proc/{janitor}/cmdline").read_text() for janitor in children_of(pid))
    unpacked = [Path(command.split("\0")[-2]) for command in janitors]
    assert [file for folder in unpacked for file in folder.rglob("*.dcm")]
    earlier = set(site.home.rglob("thumbnail.jpg"))
    lis("GET", f"{address}/thumbnail.jpg")
    assert set(site.home.rglob("thumbnail.jpg")) - earlier

    lis("DELETE", address)
    for view in VIEWS:
        assert refusal(lis("GET", f"{address}/{view}")) == (404, "not_found")
        assert other("GET", f"{address_of(kept)}/{view}").status_code == 200
    other("DELETE", address_of(kept))
    assert set(site.home.rglob("thumbnail.jpg")) <= earlier
    eventually(lambda: not is_alive(pid) and not any(map(Path.exists, unpacked)))


@once
def test_an_expired_slide_is_gone_though_its_file_is_still_there(site, lis, tmp_path):
    address = address_of(lis.upload(own_slide(tmp_path, 1)))
    assert [lis("GET", f"{address}/{view}").status_code for view in VIEWS] == [200] * 3
    with site.database.writing() as session:
        session.execute(update(Slide).filter_by(id=address.rpartition("/")[2]).values(expired_at=now()))
    assert {refusal(lis("GET", f"{address}/{view}")) for view in VIEWS} == {(410, "slide_gone")}


@once
def test_a_crashed_reader_harms_no_other_slide_and_is_replaced(site, lis, tmp_path):
    (address, pid), (other, other_pid) = (opened(site, lis, own_slide(tmp_path, seed)) for seed in (2, 3))
    tile = lis("GET", f"{address}/tiles/0/0_0.jpg").content
    os.kill(pid, signal.SIGSEGV)
    eventually(lambda: not is_alive(pid))
    assert lis("GET", f"{other}/tiles/0/0_0.jpg").status_code == 200
    assert is_alive(other_pid)
    assert lis("GET", f"{address}/tiles/0/0_0.jpg").content == tile


def test_hung_readers_hold_up_nothing_else_and_the_open_slides_stay_within_their_limit(tmp_path, monkeypatch):
    first, second, third = (in_store(own_slide(tmp_path, seed), tmp_path) for seed in range(3))
    slides, tile = OpenSlides(2), TileOrder(level=0, x=0, y=0, colour="srgb")

    async def process_of(path):
        before = slide_processes(os.getpid())
        await slides.ask(path, tile)
        (pid,) = slide_processes(os.getpid()) - before
        return pid

    async def stuck_on(path, pid, orders):
        freeze(pid)
        asked = asyncio.gather(*(slides.ask(path, tile) for _ in range(orders)), return_exceptions=True)
        await asyncio.sleep(0)
        return asked

    async def codes_of(asked):
        return {problem.document.code for problem in await asked}

    async def scenario():
        hung, oldest = await process_of(first), await process_of(second)
        await slides.ask_once(third, ThumbnailOrder())
        assert is_alive(hung)
        assert is_alive(oldest)
        waiting = await stuck_on(first, hung, ORDERS_AT_ONCE + 2)
        await slides.ask(second, tile)
        newest = await process_of(third)
        eventually(lambda: not is_alive(oldest))
        assert not waiting.done()

        monkeypatch.setattr(open_slides, "MAX_ANSWER_S", 0.1)
        timing_out = await stuck_on(third, newest, 1)
        with pytest.raises(Problem, match="which is the limit"):
            await slides.ask(second, tile)
        assert await codes_of(timing_out) == {"viewing_timed_out"}
        eventually(lambda: not is_alive(newest))
        monkeypatch.undo()

        (fork_server,) = children_of(os.getpid(), "viewer.child")
        os.kill(fork_server, signal.SIGKILL)
        assert await codes_of(waiting) == {"viewing_failed"}
        assert pixels_of((await slides.ask(first, tile)).body).shape == (512, 512, 3)

    async def closing():
        try:
            await scenario()
        finally:
            slides.close()

    asyncio.run(closing())
