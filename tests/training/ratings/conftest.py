import pytest

from gradepanel.tasks.task_files import load_task
from gradepanel_training import TableLayout, read_ratings
from gradepanel_training.ratings.ratings import RatingsError


@pytest.fixture
def read(tmp_path):
    def read(text, task="barrett", **layout):
        path = tmp_path / "ratings.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_ratings(path, load_task(task), layout=TableLayout(**layout))

    return read


@pytest.fixture
def refusal(read):
    def refusal(*table, **layout):
        with pytest.raises(RatingsError) as caught:
            read(*table, **layout)
        assert len(str(caught.value).splitlines()) <= 2
        return str(caught.value)

    return refusal
