import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_config_folder(tmp_path_factory):
    """A backup keeps a spare of its key there."""
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("config"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public slides and ratings, which is not part of the repository."""
    folder = os.environ.get("GRADEPANEL_TEST_DATA")
    if not folder:
        pytest.skip("needs public test data: set GRADEPANEL_TEST_DATA to its folder")
    assert Path(folder).is_dir(), f"GRADEPANEL_TEST_DATA names {folder}, which is no folder"
    return Path(folder).resolve()
