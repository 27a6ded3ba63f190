import pytest
from tests.support.bundles import write_tiny_bundle
from tests.support.service import Site, small_slide


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server for all the tests that leave it running."""
    folder = tmp_path_factory.mktemp("site")
    with Site(folder, max_upload_mb=8, upload_silence_s=3, worker_silence_s=60) as site:
        write_tiny_bundle(site.models / "ldm")
        write_tiny_bundle(site.models / "second", seed=1)
        write_tiny_bundle(site.models / "panel", method="panel")
        write_tiny_bundle(site.models / "patches", task="gleason")
        site.serve()
        yield site


@pytest.fixture(scope="session")
def slide(tmp_path_factory):
    return small_slide(tmp_path_factory.mktemp("slide") / "slide.tiff")
