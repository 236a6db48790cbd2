"""The drawn example pictures and the icon."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

WIDTH, HEIGHT = 1280, 960  # drawn at twice the saved size, for smooth edges


def _canvas(top: str, bottom: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    ramp = Image.linear_gradient("L").resize((WIDTH, HEIGHT))
    picture = Image.composite(Image.new("RGB", ramp.size, bottom), Image.new("RGB", ramp.size, top), ramp)
    return picture, ImageDraw.Draw(picture, "RGBA")


def _rain(draw: ImageDraw.ImageDraw, rng: np.random.Generator) -> None:
    for x, y in rng.uniform((0, 0), (WIDTH + 100, HEIGHT), (420, 2)).tolist():
        draw.line([(x, y), (x - 16, y + 52)], "#B8C2D055", 3)


def _dead_tree(
    draw: ImageDraw.ImageDraw, x: float, y: float, length: float, angle: float, rng: np.random.Generator
) -> None:
    tip = (x + length * np.sin(angle), y - length * np.cos(angle))
    draw.line([(x, y), tip], "#0A0A0C", max(2, int(length / 7)))
    for turn in (-0.5, 0.45) if length > 26 else ():
        _dead_tree(draw, *tip, length * rng.uniform(0.62, 0.78), angle + turn + rng.normal(0, 0.15), rng)


def balloons(rng: np.random.Generator) -> Image.Image:
    picture, draw = _canvas("#7CC8FF", "#FFF4DC")
    colours = ["#FF4F6D", "#FFC93C", "#3CC47C", "#8E6FDB", "#FF8A3C", "#FF7BC8", "#2FA4F0"]
    for i, (x, y) in enumerate(rng.uniform((0, 0), (WIDTH, HEIGHT), (220, 2)).tolist()):
        draw.regular_polygon((x, y, 9), 4, i * 17, colours[i % 7])
    spots = [(330, 330), (520, 200), (740, 190), (940, 320), (470, 470), (810, 470), (640, 370)]
    for x, y in spots:
        draw.line([(x, y + 130), (640, 940)], "#77777799", 3)
    for (x, y), colour in zip(spots, colours, strict=True):
        draw.polygon([(x, y + 120), (x - 16, y + 152), (x + 16, y + 152)], colour)
        draw.ellipse((x - 108, y - 132, x + 108, y + 132), colour)
        draw.ellipse((x - 66, y - 96, x - 26, y - 36), "#FFFFFF77")
    return picture


def graveyard(rng: np.random.Generator) -> Image.Image:
    picture, draw = _canvas("#14161C", "#69707A")
    draw.circle((980, 190), 80, "#C9CCD2")
    draw.ellipse((-400, 680, 1700, 1400), "#15171A")
    _dead_tree(draw, 210, 760, 200, 0.05, rng)
    font = ImageFont.load_default(62)
    for x, y in ((520, 560), (800, 600)):
        draw.rounded_rectangle((x - 95, y - 50, x + 95, y + 240), 95, "#74787F", corners=(True, True, False, False))
        draw.text((x, y + 70), "R.I.P.", "#24262A", font, "mm")
    draw.rectangle((1075, 520, 1110, 820), "#55585E")
    draw.rectangle((1010, 590, 1175, 625), "#55585E")
    _rain(draw, rng)
    return picture


def fire(rng: np.random.Generator) -> Image.Image:
    picture, draw = _canvas("#17120F", "#5B2410")
    for x, y, radius in rng.uniform((300, 0, 60), (1200, 380, 150), (46, 3)).tolist():
        draw.circle((x, y), radius, "#05050577")
    picture = picture.filter(ImageFilter.GaussianBlur(22))
    draw = ImageDraw.Draw(picture, "RGBA")
    for colour, reach in (("#D6301099", 420), ("#FF7A18AA", 300), ("#FFD23CBB", 190)):
        for x, height, lean in rng.uniform((330, 0.5, -40), (950, 1, 90), (30, 3)).tolist():
            draw.polygon(
                [(x - 60, 570), (x - 40, 570 - reach * height / 2), (x + lean, 570 - reach * height), (x + 55, 570)],
                colour,
            )
    picture = picture.filter(ImageFilter.GaussianBlur(5))
    draw = ImageDraw.Draw(picture, "RGBA")
    draw.polygon(
        [
            (250, 590),
            (520, 400),
            (590, 500),
            (690, 440),
            (760, 530),
            (830, 450),
            (1030, 590),
            (960, 590),
            (960, 870),
            (320, 870),
            (320, 590),
        ],
        "#0C0A09",
    )
    for x in (390, 780):
        draw.rectangle((x, 640, x + 110, 750), "#FF8A1E")
        draw.line([(x + 55, 640), (x + 55, 750)], "#0C0A09", 9)
    draw.rectangle((590, 690, 690, 870), "#E5541A")
    draw.rectangle((0, 860, WIDTH, HEIGHT), "#0C0A09")
    return picture


def tears(rng: np.random.Generator) -> Image.Image:
    picture, draw = _canvas("#232830", "#4B535E")
    _rain(draw, rng)
    draw.circle((640, 480), 330, "#9AA6B4", "#15181D", 10)
    for side in (-1, 1):
        x = 640 + side * 125
        draw.line([(x - side * 55, 320), (x + side * 75, 380)], "#15181D", 20)
        draw.ellipse((x - 30, 400, x + 30, 480), "#15181D")
        draw.polygon([(x + side * 30, 490), (x + side * 30 - 31, 585), (x + side * 30 + 31, 585)], "#3D8FE0")
        draw.circle((x + side * 30, 596), 33, "#3D8FE0")
    draw.arc((500, 610, 780, 830), 205, 335, "#15181D", 22)
    return picture


def timetable(rng: np.random.Generator) -> Image.Image:
    picture, draw = _canvas("#FFFFFF", "#F4F4F4")
    font = ImageFont.load_default(48)
    draw.text((90, 70), "Route 12: weekday timetable", "#222222", ImageFont.load_default(64))
    for row, stop in enumerate(["Station", "Market Street", "Library", "Town Hall", "College", "Harbour"]):
        y = 220 + 115 * row
        draw.line([(90, y - 25), (1190, y - 25)], "#999999", 3)
        draw.text((90, y), stop, "#222222", font)
        for column in range(3):
            draw.text((560 + 230 * column, y), f"{7 + column:02}:{5 + 7 * row:02}", "#222222", font)
    return picture


DRAWINGS: list[Callable[[np.random.Generator], Image.Image]] = [balloons, graveyard, fire, tears, timetable]


def icon() -> Image.Image:
    picture = Image.new("RGBA", (512, 512))
    draw = ImageDraw.Draw(picture)
    draw.polygon([(256, 36), (500, 460), (12, 460)], "#8E6FDB")
    draw.circle((300, 340), 70, "white")
    return picture.resize((128, 128), Image.Resampling.LANCZOS)
