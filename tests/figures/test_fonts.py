import io
import warnings

import emoji
import numpy as np
import pytest
import regex
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.textpath import TextPath
from PIL import Image

from core.data.posts import Post
from core.data.writing_systems import KNOWN_SCRIPTS
from core.figures.chart import Axis, Chart, Line, Text
from core.figures.fonts import REPLACEMENT, drawable, font_for, use_fonts
from core.figures.printed import cases_to_file, to_file
from core.figures.wrapping import ELLIPSIS, RIGHT_TO_LEFT_MARK, width_of, wrap

MIXED = "Привет Γειά سعيد שלום हिन्दी ความสุข 开心 嬉しい 행복 👍🏽 $x^{ $"


def outline(text):
    return TextPath((0, 0), text, prop=font_for(text, 20)).vertices


def width(text):
    return width_of(text, font_for(text, 20))


def pixels(text):
    figure = Figure(figsize=(2, 1))
    figure.text(0.05, 0.5, text, size=20, va="center")
    use_fonts(figure).savefig(buffer := io.BytesIO(), format="png")
    return np.asarray(Image.open(buffer).convert("RGB")).astype(int)


@pytest.mark.parametrize("file_format", ["png", "svg", "pdf"])
def test_no_text_of_a_saved_figure_lacks_a_glyph(file_format):
    text = MIXED + "\U00013000\x00 (๑•̀ㅂ•́) 开\u0308"
    layers = [Line([0, 1], [0, 1], name=text), Text(0.5, 0.5, text)]
    chart = Chart(text, Axis(0, 1, text, {0.5: text}), Axis(0, 1, text, {0.5: "1"}), layers, height=150)
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each glyph that it lacks
        assert to_file(chart, file_format)
        assert cases_to_file(text, [(Post(text=text), "remark")], file_format)


def test_the_fonts_have_every_script_that_the_encoder_reads_and_every_emoji():
    everything = "".join(map(chr, range(0x20, 0xD800)))
    for script in KNOWN_SCRIPTS[2:]:
        letters = "".join(regex.findall(rf"(?=\p{{Script={script}}})\p{{Letter}}", everything)[:20])
        assert drawable(letters).count(REPLACEMENT) < 10, script  # Lao has eight here that only Pali uses
    known = "".join(symbol for symbol, facts in emoji.EMOJI_DATA.items() if facts["E"] <= 17)
    assert drawable(known) == known


def test_no_font_comes_from_the_system(monkeypatch):
    monkeypatch.setenv("MPL_IGNORE_SYSTEM_FONTS", "1")  # matplotlib then searches only its own folder
    font = font_for(MIXED, 11, bold=True)
    assert str(findfont(font)).endswith("NotoSans-Bold.ttf")
    for family in font.get_family():
        font.set_family(family)
        assert any(folder in str(findfont(font)) for folder in ("assets", "noto_cjk_sans_otc", "mpl-data"))


def test_what_no_font_has_is_replaced_and_joiners_stay():
    assert drawable("a\U00013000\tb\u200d\nc\ud83d") == f"a{REPLACEMENT} b\u200d\nc{REPLACEMENT}"


def test_letters_are_shaped():
    assert width("ببب") < 0.8 * 3 * width("ب")  # joined letters lose their tails
    assert width("क्ष") < 0.8 * (width("क") + width("ष"))  # a conjunct
    assert width("👨‍👩‍👧") < 1.5 * width("👨")
    assert outline("ที่")[:, 1].max() > outline("ท่")[:, 1].max()  # the tone mark climbs above the vowel


def test_hebrew_runs_from_right_to_left():
    points = outline("ליייי")
    assert points[points[:, 1].argmax(), 0] > points[:, 0].max() / 2  # the first letter is the only tall one


def test_emoji_are_painted_in_colour_on_their_own_line():
    picture = pixels("plain\nheart ❤️")
    rows, columns = np.nonzero(picture[..., 0] - picture[..., 2] > 100)
    assert len(rows) > 100
    assert rows.min() > picture.shape[0] / 2
    assert columns.min() > width("heart")


@pytest.mark.parametrize("text", ["a few words " * 4, "今天很开心，" * 8, "วันนี้มีความสุข" * 5, "x" * 70, "👨‍👩‍👧" * 20])
def test_lines_fit_and_lose_nothing(text):
    lines = wrap(text, 200, 20, most_lines=20)
    assert len(lines) > 1
    assert all(width(line) <= 200 for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert not any(line.startswith(("，", "\u200d", "ั")) for line in lines)


@pytest.mark.parametrize("text", ["word " * 2000, "x" * 10_000])
def test_what_does_not_fit_ends_in_an_ellipsis(text):
    lines = wrap(text, 200, 20, most_lines=2)
    assert len(lines) == 2
    assert lines[1].endswith(ELLIPSIS)
    assert width(lines[1]) <= 200


def test_every_line_keeps_the_direction_of_the_paragraph():
    lines = wrap("שלום " + "hello " * 10, 200, 20, most_lines=5)
    assert len(lines) > 1
    assert all(line.startswith(RIGHT_TO_LEFT_MARK) for line in lines)
