"""The demo's own code, with fewer slides, a tiny encoder and one method."""

import pytest
from tests.support.encoders import write_tiny_encoder
from typer.testing import CliRunner

from gradepanel import load_bundle
from gradepanel_cli.demo import preparation
from gradepanel_cli.main import app


@pytest.fixture
def small_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADEPANEL_HOME", "home")
    monkeypatch.setenv("GRADEPANEL_MODELS", "models")
    # The demo's own handler would outlive the test.
    monkeypatch.setattr("signal.signal", lambda *_: None)
    write_tiny_encoder(encoder := str(tmp_path / "tiny"))
    smaller = {"ENCODER": encoder, "METHODS": ("panel",), "TRAINING_CASES": 30, "FRESH_CASES": 2}
    for name, value in smaller.items():
        monkeypatch.setattr(preparation, name, value)
    return lambda: CliRunner().invoke(app, ["demo", "--port", "0", "--exit"], catch_exceptions=False)


def test_the_demo_grades_fresh_slides_over_http_and_trains_only_once(small_demo):
    first = small_demo()
    assert "Training demo-panel" in first.stderr
    assert "sim1-00002" in first.stdout
    assert "DEMONSTRATION" in first.stdout
    assert "too small for a promise" in " ".join(first.stdout.split())
    assert load_bundle("models/demo-panel").manifest.demonstration

    second = small_demo()
    assert "Training" not in second.stderr
    assert second.stdout == first.stdout
