import random
from datetime import UTC, datetime

import pytest
from sqlalchemy import update
from tests.support.forms import begin_upload, status_of
from tests.support.service import eventually, refusal
from tusclient.client import TusClient

from gradepanel.files import sha256_of
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.tables.operations import Upload
from gradepanel_service.intake.uploads.service import delete_expired_uploads

TUS = {"Tus-Resumable": "1.0.0"}


def create(lis, length):
    return lis("POST", "/v1/uploads", TUS | {"Upload-Length": str(length)})


def chunk_headers(offset):
    return TUS | {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}


def patch(lis, address, offset, content):
    return lis("PATCH", address, chunk_headers(offset), content=content)


def test_tuspy_resumes_an_upload_which_is_graded_once_whole(site, lis, slide, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    client = TusClient(str(site.client.base_url.join("/v1/uploads")), headers=lis.headers)
    first = client.uploader(str(slide), chunk_size=100_000, metadata={"filename": "Quigley.TIFF"})
    first.upload(stop_at=200_000)
    assert refusal(lis.submit({"upload": first.url})) == (409, "upload_incomplete")

    second = client.uploader(str(slide), url=first.url, chunk_size=300_000)
    assert second.offset == 200_000
    second.upload()
    assert refusal(lis.submit({"upload": first.url, "sha256": "0" * 64})) == (422, "checksum_mismatch")
    reference, key = {"upload": first.url, "sha256": sha256_of(slide).upper()}, {"Idempotency-Key": "one"}
    analysis = lis.submit(reference, headers=key).json()
    assert analysis["verdict"] == lis.upload(slide).json()["verdict"]
    assert lis.submit(reference, headers=key).json()["id"] == analysis["id"]
    assert refusal(lis.submit(reference)) == (422, "unknown_upload")
    assert not (site.home / "uploads" / first.url.rpartition("/")[2]).exists()
    assert "quigley" not in site.dump().lower()


def test_a_cut_keeps_what_arrived_and_a_request_that_was_taken_over_from_writes_no_more(site, lis):
    content = random.Random(0).randbytes(3_000_000)
    address = create(lis, len(content)).headers["Location"]

    def offset():
        return int(lis("HEAD", address, TUS).headers["Upload-Offset"])

    extra = lis.headers | chunk_headers(0)
    with begin_upload(site, content[:500_000], len(content), line=f"PATCH {address}", extra=extra):
        pass
    eventually(lambda: offset() == 500_000)
    extra = lis.headers | chunk_headers(500_000)
    stalled = begin_upload(site, content[500_000:2_000_000], 2_500_000, line=f"PATCH {address}", extra=extra)
    at = eventually(lambda: offset() > 500_000 and offset())
    assert patch(lis, address, at, content[at:]).headers["Upload-Offset"] == "3000000"
    stalled.sendall(bytes(1_000_000))
    assert status_of(stalled) == 409
    assert (site.home / address.removeprefix("/v1/")).read_bytes() == content


@pytest.mark.only("sqlite")
def test_a_client_that_can_only_post_names_its_method_in_a_header(lis):
    address = create(lis, 4).headers["Location"]

    def post(method, path=address, **options):
        return lis("POST", path, chunk_headers(0) | {"X-HTTP-Method-Override": method}, **options)

    assert post("PATCH", content=b"ab").status_code == 204
    assert post("HEAD").headers["Upload-Offset"] == "2"
    assert post("DELETE").status_code == 204
    assert refusal(post("HEAD")) == (404, "not_found")
    assert post("GET", "/v1/models").status_code == 405, "no other route obeys it"


def test_the_protocols_refusals(site, lis):
    assert lis("OPTIONS", "/v1/uploads").headers["Tus-Max-Size"] == "8000000"
    assert refusal(create(lis, 8_000_001)) == (413, "too_large")
    unversioned = lis("POST", "/v1/uploads", {"Upload-Length": "4"})
    assert (unversioned.status_code, unversioned.headers["Tus-Version"]) == (412, "1.0.0")

    address = create(lis, 4).headers["Location"]
    assert refusal(patch(lis, address, 1, b"a")) == (409, "offset_mismatch")
    assert refusal(patch(lis, address, 0, b"abcde")) == (413, "too_large")
    assert refusal(patch(lis, address, 0, iter([b"abcde"]))) == (413, "too_large")
    assert lis("PATCH", address, TUS | {"Upload-Offset": "0"}, content=b"a").status_code == 415
    state = lis("HEAD", address, TUS).headers
    assert (state["Upload-Offset"], state["Cache-Control"], state["Tus-Resumable"]) == (
        "0",
        "no-store",
        "1.0.0",
    )
    assert site.client.head(address, headers=TUS).status_code == 404, "another account's"


@pytest.mark.parametrize("end", ["deleted", "expired"])
def test_an_abandoned_upload_leaves_nothing(site, lis, end):
    address, kept = (create(lis, 4).headers["Location"] for _ in range(2))
    if end == "deleted":
        assert lis("DELETE", address, TUS).status_code == 204
    else:
        with site.database.writing() as session:
            row = update(Upload).filter_by(id=address.rpartition("/")[2])
            session.execute(row.values(expires_at=datetime.now(UTC)))
        delete_expired_uploads(site.database, FileStore(site.home))
    assert [lis("HEAD", each, TUS).status_code for each in (address, kept)] == [404, 200]
    assert not (site.home / address.removeprefix("/v1/")).exists()
