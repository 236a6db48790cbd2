import pytest

from core.data.texts import as_calm_prose
from core.data.writing_systems import UNKNOWN_LETTER, with_unknown_scripts_masked


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("THIS IS AWFUL", "this is awful"),
        ("soooooo good!!!!!! 10000", "sooo good!!! 10000"),
        ("@a @b @c #BestDayEver", "@user best day ever"),
        ("👍🏽👍🏽👍 😭", "(thumbs up) (loudly crying face)"),
        ("ÉNORME déception", "énorme déception"),
    ],
)
def test_calm_prose(typed, read):
    assert as_calm_prose(typed) == read


def test_only_scripts_that_the_encoder_never_met_are_masked():
    known = "naïve, привет, مرحباً, नमस्ते, 好き。ー 한국 ሰላም € 12"
    assert with_unknown_scripts_masked(known) == known
    assert with_unknown_scripts_masked("ᎣᏏᏲ, hello ᖁᔭᓐᓇ") == f"{UNKNOWN_LETTER}, hello {UNKNOWN_LETTER}"
