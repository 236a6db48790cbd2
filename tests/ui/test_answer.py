from streamlit.testing.v1 import AppTest

from tests.ui.test_pages import checked, prose


def mashed_keys_with_a_picture():
    from core.inference.explanation import story_of
    from core.inference.prediction import ModalityOpinion, Prediction
    from core.ui.answer import show_prediction
    from core.words import LABELS

    text = ModalityOpinion("neutral", dict.fromkeys(LABELS, 0.0), 1.0, 0.6)
    image = ModalityOpinion("neutral", {"negative": 0.0, "neutral": 3.0, "positive": 0.0}, 0.5, 0.3)
    probabilities = dict(zip(LABELS, (0.2, 0.6, 0.2), strict=True))
    prediction = Prediction("1", "neutral", probabilities, 0.3, 0.5, list(LABELS), "image-only", text, image)
    show_prediction(prediction, story_of(prediction, "belief"), "")


def test_an_opinion_without_evidence_does_not_pass_for_a_neutral_one():
    words = prose(checked(AppTest.from_function(mashed_keys_with_a_picture, default_timeout=60)))
    assert "**Text:** no evidence" in words and "**Picture:** neutral" in words and "**any label**" in words
