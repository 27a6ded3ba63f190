import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from tests.support.service import small_slide
from tests.support.slides import glass_picture, tissue_picture, write_slide

from gradepanel.bundles.bundle import load_bundle
from gradepanel.files import sha256_of
from gradepanel.grading import Grader
from gradepanel.verdict import ViewRequest


def graded_directly(site, slide, model="ldm", **options):
    verdict = Grader("cpu").grade(slide, load_bundle(site.models / model), **options)
    return json.loads(verdict.model_dump_json())


def test_an_accepted_analysis_is_found_at_its_location_and_names_the_slide_and_the_version(site, slide):
    response = site.post(slide, wait=0, accession="S24-Ünï <b>1</b>")
    assert response.status_code == 202
    assert response.json().items() >= {"status": "queued", "verdict": None, "flagged": True}.items()

    analysis = site.client.get(
        response.headers["Location"], headers={"Prefer": "respond-async, wait=60"}
    ).json()
    assert analysis["status"] == "done"
    assert analysis["accession"] == "S24-Ünï <b>1</b>"
    assert analysis["slides"][0]["sha256"] == sha256_of(slide)
    assert analysis["model_version"] == load_bundle(site.models / "ldm").manifest.version
    assert analysis["verdict"] == graded_directly(site, slide)
    assert analysis["flagged"] == analysis["verdict"]["flagged"]


@pytest.mark.only("postgresql")
def test_three_models_asked_at_once_embed_a_slide_once(site, tmp_path):
    slide, models = small_slide(tmp_path / "a.tiff", seed=1), ["ldm", "second", "panel"]
    before = [site.metric("gradepanel_bags_total", source=source) for source in ("embedded", "reused")]
    with ThreadPoolExecutor() as pool:
        responses = list(pool.map(lambda model: site.post(slide, model), models))
    for model, response in zip(models, responses, strict=True):
        assert response.status_code == 200
        assert response.json()["verdict"] == graded_directly(site, slide, model)
        assert response.json()["verdict"]["outcome"] == "graded"
    assert site.metric("gradepanel_bags_total", source="embedded") == before[0] + 1
    assert site.metric("gradepanel_bags_total", source="reused") == before[1] + 2


@pytest.mark.only("sqlite")
def test_another_scale_or_region_is_not_answered_from_the_kept_bag(site, slide, tmp_path):
    mask = Image.new("L", (160, 110))
    mask.paste(255, (0, 0, 70, 110))
    mask.save(tmp_path / "left.png")
    ring = [[900, 0], [1600, 0], [1600, 500], [900, 500], [900, 0]]
    (tmp_path / "corner.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    asked = [
        {},
        {"slide_mpp": 1.0},
        {"region": tmp_path / "left.png"},
        {"region": tmp_path / "corner.geojson"},
    ]

    verdicts = [site.post(slide, **options).json()["verdict"] for options in asked]
    assert verdicts == [graded_directly(site, slide, **options) for options in asked]
    assert len({verdict["entropy"] for verdict in verdicts}) == len(asked)


@pytest.mark.only("sqlite")
def test_a_region_that_cant_be_read_fails_without_naming_the_servers_paths(site, slide, tmp_path):
    (tmp_path / "region.geojson").write_text("{")
    analysis = site.post(slide, region=tmp_path / "region.geojson").json()
    assert (analysis["status"], analysis["error"]["code"]) == ("failed", "invalid_input")
    assert "region" in analysis["error"]["message"]
    assert str(site.home) not in analysis["error"]["message"]


@pytest.mark.only("sqlite")
def test_a_damaged_kept_bag_is_made_again(site, tmp_path):
    slide = small_slide(tmp_path / "a.tiff", seed=2)
    first = site.post(slide).json()["verdict"]
    (bag,) = site.home.glob(f"bags/*/{sha256_of(slide)}/*.h5")
    bag.write_bytes(b"damaged")
    assert site.post(slide).json()["verdict"] == first


@pytest.mark.parametrize(("model", "view"), [("ldm", {"samples": 7}), ("panel", {"panel": "ada,dov"})])
@pytest.mark.only("postgresql")
def test_a_view_is_answered_beside_the_verdict(site, slide, model, view):
    verdict = site.post(slide, model, **view).json()["verdict"]
    assert verdict["view"]
    assert verdict == graded_directly(site, slide, model, view=ViewRequest(**view))


@pytest.mark.only("sqlite")
def test_a_patch_task_takes_a_plain_image(site, tmp_path):
    Image.fromarray(tissue_picture(224, 224)).save(patch := tmp_path / "patch.PNG")
    verdict = site.post(patch, "patches").json()["verdict"]
    assert verdict["outcome"] == "graded"
    assert verdict == graded_directly(site, patch, "patches")


@pytest.mark.only("sqlite")
def test_slides_that_cant_be_graded_are_done_and_flagged(site, tmp_path):
    (tmp_path / "notes.svs").write_text("not a slide")
    slides = {
        "unreadable": tmp_path / "notes.svs",
        "no_tissue": write_slide(tmp_path / "glass.tiff", glass_picture(900, 900)),
        "unknown_scale": small_slide(tmp_path / "unscaled.tiff", mpp=None),
    }
    for code, slide in slides.items():
        analysis = site.post(slide).json()
        assert (analysis["status"], analysis["flagged"]) == ("done", True)
        assert analysis["verdict"]["reasons"][0]["code"] == code
        assert analysis["verdict"] == graded_directly(site, slide)
        assert site.metric("gradepanel_flags_total", model="ldm", reason=code) >= 1


def test_pages_hold_each_analysis_once_though_more_arrive_meanwhile(site, slide):
    key = site.key("pager", "lis")
    ids = [site.post(slide, headers=key).json()["id"] for _ in range(4)]
    first = site.client.get("/v1/analyses", params={"limit": 2}, headers=key).json()
    site.post(slide, headers=key)
    last = site.client.get(
        "/v1/analyses", params={"limit": 2, "cursor": first["next_cursor"]}, headers=key
    ).json()
    assert [analysis["id"] for analysis in first["items"] + last["items"]] == ids[::-1]
    assert last["next_cursor"] is None


def test_filters_narrow_the_list(site, slide, tmp_path):
    key = site.key("filterer", "lis")
    (junk := tmp_path / "junk.svs").write_text("junk")
    one = site.post(slide, "ldm", headers=key, accession="A 1").json()
    two = site.post(junk, "panel", headers=key, accession="A%").json()

    def listed(**filters):
        return site.client.get("/v1/analyses", params=filters, headers=key).json()["items"]

    assert listed(model="ldm") == listed(accession="A 1") == listed(slide_sha256=sha256_of(slide)) == [one]
    assert listed(accession="A%") == listed(model="panel", flagged=True) == [two]
    assert listed(status="done") == [two, one]
    assert listed(status="failed") == listed(model="panel", flagged=False) == []


@pytest.mark.parametrize("query", ["flaged=true", "status=finished", "limit=0", "cursor=x", "accession=%00"])
def test_a_mistaken_filter_is_refused_and_not_ignored(site, query):
    response = site.client.get(f"/v1/analyses?{query}")
    assert response.status_code == 422
    assert response.json()["detail"].startswith(query.partition("=")[0])
