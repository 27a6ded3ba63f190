import numpy as np
import pytest
import torch
from tests.support.cohorts import QUICK, simulated_cohort

from gradepanel.verdict import ViewRequest
from gradepanel_training.bundles import head_export
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.fitter import Fitter


@pytest.fixture(scope="module")
def fitter(tmp_path_factory):
    return Fitter(simulated_cohort(tmp_path_factory.mktemp("cohort"), "barrett", cases=60), changes=QUICK)


@pytest.mark.parametrize(("method", "opinions"), [("prior", 2), ("hod", 2), ("panel", 6), ("cldm", 64)])
def test_the_exported_head_gives_torchs_opinions_in_any_order_of_tiles(fitter, tmp_path, method, opinions):
    model, tiles = fitter.fit(method), fitter.cohort.tiles(0)
    head = head_export.export_head(model, tmp_path / "head.onnx")
    everyone = ViewRequest(panel=",".join(model.spec.members)) if method == "panel" else None
    served = head(tiles[::-1], everyone)
    assert served.probabilities.shape == (opinions, 4)
    assert served.probabilities == pytest.approx(model.opinions(fitter.cohort.subset([0]))[0], abs=1e-5)
    assert served.attention.sum(axis=1) == pytest.approx(np.ones(6 if method == "panel" else 1))


def test_an_export_that_differs_from_torch_is_refused(fitter, tmp_path, monkeypatch):
    model, export = Fitter(fitter.cohort, changes=QUICK).fit("prior"), head_export.export_onnx

    def export_then_drift(module, *arguments):
        export(module, *arguments)
        module.networks[0].log_shares += torch.tensor([0.01, 0, 0, 0])

    monkeypatch.setattr(head_export, "export_onnx", export_then_drift)
    with pytest.raises(TrainingError, match="differs from torch"):
        head_export.export_head(model, tmp_path / "head.onnx")
