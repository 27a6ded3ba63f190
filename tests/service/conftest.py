from uuid import uuid4

import pytest
from tests.support.bundles import write_tiny_bundle
from tests.support.service import Caller, Site, small_slide

from gradepanel.triage.policy import Policy


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server for all the tests that leave it running."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "scans").mkdir()
    limits = {"max_upload_mb": 8, "upload_silence_s": 3, "worker_silence_s": 60, "max_queue": 4}
    with Site(folder, **limits, slide_roots=folder / "scans", webhook_retry_s="0.1,0.1") as site:
        write_tiny_bundle(site.models / "ldm")
        write_tiny_bundle(site.models / "second", seed=1)
        write_tiny_bundle(site.models / "panel", method="panel")
        write_tiny_bundle(site.models / "patches", task="gleason")
        write_tiny_bundle(site.models / "lenient", policy=Policy(unfamiliar_above=1e9))
        write_tiny_bundle(site.models / "strict", seed=3, policy=Policy(unfamiliar_above=1e-9))
        site.serve()
        yield site


@pytest.fixture(scope="session")
def slide(tmp_path_factory):
    return small_slide(tmp_path_factory.mktemp("slide") / "slide.tiff")


@pytest.fixture(scope="session")
def other_slide(tmp_path_factory):
    return small_slide(tmp_path_factory.mktemp("slide") / "other.tiff", seed=100)


@pytest.fixture
def lis(site):
    """An account that has nothing yet."""
    return Caller(site, f"lis-{uuid4().hex[:8]}", "lis")


@pytest.fixture
def admin(site):
    return Caller(site, "root", "admin")


@pytest.fixture
def scans(site):
    """An empty folder under the slide root."""
    (folder := site.folder / "scans" / uuid4().hex).mkdir()
    return folder
