"""The evidence sliders of How it works."""

import pytest

from core import Prediction
from core.inference.given_evidence import predict_from_evidence
from core.words import LABELS, MODALITIES
from core.workspace import shipped
from tests.ui.test_pages import prose, visit


@pytest.mark.parametrize(("name", "fusion"), [("dubio", "belief"), ("ulf-huc", "ulf")])
def test_the_sliders_give_a_shipped_models_own_answer(name, fusion):
    """The saved runs came from whole posts. A negative English text has next to no pitfalls to add to its risk."""
    for title in ("Grief", "House fire", "Missed bus"):
        real = Prediction.from_row(shipped.example_run(name).table.loc[title].to_dict())
        given = predict_from_evidence(*(list(own.evidence.values()) for own in real.opinions), fusion)
        assert given.probabilities == pytest.approx(real.probabilities, abs=1e-4) and given.rule == real.rule
        assert given.risk == pytest.approx(real.risk, abs=0.01)


@pytest.mark.parametrize("fusion", ["Belief fusion, as in dubio", "ULF, as in the paper", "Soft fusion"])
def test_sliders_at_zero_name_no_label(fusion):
    zeros = {f"{modality}_{label}": "0" for modality in MODALITIES for label in LABELS}
    words = prose(visit("How it works", topic="Opinions and fusion", fusion=fusion, **zeros))
    assert "### Not sure: no evidence" in words and ":gray[**Text:** no evidence]" in words
