"""`dubio predict`."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from ..analysis.groups import OURS
from ..analysis.selection import LABEL_FIELDS, Filter
from ..data.dataset import as_typed, posts_of
from ..data.exports import require_excel_fit, writer_for
from ..data.own_columns import OwnColumns
from ..data.posts import Picture, Post
from ..data.texts import whole
from ..encoders.precision import detect_backend
from ..errors import DubioError
from ..inference.catalog import DEFAULT, SHIPPED, model_digest, model_folder, model_title, read_card
from ..inference.cluster import answer_on_ray, backend_on_ray, connected, require_ray
from ..inference.explanation import Story
from ..inference.pieces import PIECE, Answered, Asked, Pieces, Unfinished
from ..inference.prediction import Prediction, predictions_in, with_content
from ..progress import PREDICTING, Progress, part_of
from ..storage.atomic import writing
from ..storage.outputs import require_not_input
from ..words import SPOKEN
from .common import (
    SHOWN_FAILURES,
    filtered,
    input_files,
    printable,
    read_data,
    report_failures,
    say,
    say_columns,
    terminal_progress,
)
from .outputs import saves_file, saves_slide


@saves_file
def run(options: Namespace) -> int:
    single = options.data is None
    if not single and (options.text is not None or options.image):
        raise DubioError("Give DATA, or --text and --image, but not both.")
    if single and not (options.text or "").strip() and options.image is None:
        raise DubioError("There is no text and no picture. Give --text, --image or a table of posts.")
    if single and options.where:
        raise DubioError("--where chooses among the posts of DATA.")
    if options.ray and (single or not options.out or options.out.suffix.lower() != ".parquet"):
        raise DubioError("--ray needs DATA, and --out with a file name that ends in .parquet.")
    if options.slide and not single:
        raise DubioError("A slide shows one post. Give --text or --image instead of DATA.")
    if options.slide and options.slide.suffix.lower() != ".png":
        raise DubioError(f"A slide is a PNG picture, so its name must end in .png, which {options.slide} does not.")
    options.model = options.model or DEFAULT
    read_card(options.model)
    if options.out:
        writer_for(options.out)
    return _one(options) if single else _many(options)


@saves_slide
def _one(options: Namespace) -> int:
    post = Post("1", whole(options.text or ""), Picture.of(options.image) if options.image else None)
    post.check()
    if post.image:
        post.image.open()
    _protect_inputs(options, [options.image])

    from ..inference.predictor import Predictor  # torch is slow to import, and refusals should be quick

    predictor = Predictor.load(options.model)
    with terminal_progress() as progress:
        table = predictor.table([post], progress)
    prediction = next(predictions_in(table))
    if prediction.error:
        raise DubioError(prediction.error)
    print(json.dumps(prediction.to_dict()) if options.json else _in_full(prediction, predictor.story(prediction)))
    if options.out:
        content = pd.DataFrame({"text": [post.text], "typed_text": [""], "image": [str(options.image or "")]})
        _save([(table, content, OwnColumns())], options.out)
    if options.slide:
        _save_slide(post, prediction, predictor.story(prediction), options)
    if prediction.truncated:
        say("The text was too long for the encoder, which read only the start.")
    return 0


def _save_slide(post: Post, prediction: Prediction, story: Story, options: Namespace) -> None:
    from ..figures.slide import slide_png  # matplotlib is slow to import

    picture = slide_png(post, prediction, story, model_title(options.model))
    with writing(options.slide) as file:
        file.write(picture)
    say(f"Saved the slide to {options.slide}.")


def _filters_on_labels(options: Namespace) -> bool:
    """Labels are read only if a filter needs them, so that a label column that is not understood is no obstacle."""
    return any(Filter.parse(text).column.removeprefix(OURS) in (*LABEL_FIELDS, "outcome") for text in options.where)


def _many(options: Namespace) -> int:
    """Only a piece or two of posts and answers are in memory at a time."""
    if options.ray:
        require_ray(options.ray)
    dataset = read_data(options, labels=_filters_on_labels(options))
    dataset.require_content()
    _protect_inputs(options, input_files(options, dataset))
    dataset = filtered(dataset, options)
    if options.out and options.out.suffix.lower() == ".xlsx":
        require_excel_fit(as_typed(dataset.frame)[["text"]])
    say_columns(dataset)
    pieces = Pieces(dataset)
    with terminal_progress() as progress:
        if not options.out:
            answered = _answer(options.model, pieces, progress, dict.fromkeys(range(len(pieces))))
            return _show((table for _, table in answered), options, len(dataset), progress)
        with (
            _workers(options, pieces, progress) as (backend, answer),
            Unfinished.beside(options.out, model_digest(options.model), backend, dataset.digest) as unfinished,
        ):
            asked = unfinished.remaining(len(pieces))
            _say_what_is_kept(asked, len(pieces))
            status = _show(unfinished.in_order(len(pieces), asked, answer), options, len(dataset), progress)
            saved = ((unfinished.read(n), pieces.content(n), pieces.own_columns(n)) for n in range(len(pieces)))
            _save(saved, options.out)
    say(f"Saved {len(dataset):,} prediction(s) to {options.out}.")
    return status


def _say_what_is_kept(asked: Asked, count: int) -> None:
    kept = count - sum(rows is None for rows in asked.values())
    failed = sum(len(rows) for rows in asked.values() if rows)
    if kept:
        say(f"Going on: {kept:,} of {count:,} pieces are answered already.")
    if failed:
        say(f"{failed:,} post(s) in them could not be read, and are tried again.")


def _show(tables: Iterable[pd.DataFrame], options: Namespace, total: int, progress: Progress) -> int:
    failures, done, failed, cut = dict[str, str](), 0, 0, 0
    for table in tables:
        errors = table[table["error"].notna()]
        if len(failures) < SHOWN_FAILURES:
            failures |= zip("post " + errors["id"], errors["error"], strict=True)
        done, failed, cut = done + len(table), failed + len(errors), cut + table["truncated"].sum()
        for prediction in predictions_in(table) if options.json or not options.out else ():
            print(json.dumps(prediction.to_dict()) if options.json else _one_line(prediction))
        progress(PREDICTING, done, total)
    if cut:
        say(f"{cut:,} text(s) were too long for the encoder, which read only the start.")
    return report_failures(failures, failed)


@contextmanager
def _workers(
    options: Namespace, pieces: Pieces, progress: Progress
) -> Iterator[tuple[str, Callable[[Asked], Answered]]]:
    """The backend that will answer, here or on Ray, and the function that asks it."""
    if options.ray:
        model = options.model if options.model in SHIPPED else str(model_folder(options.model).resolve())
        with connected(options.ray):
            yield backend_on_ray(), partial(answer_on_ray, model, pieces)
    else:
        yield detect_backend(), partial(_answer, options.model, pieces, progress)


def _answer(model: str, pieces: Pieces, progress: Progress, asked: Asked) -> Answered:
    from ..inference.predictor import Predictor

    predictor, dataset = Predictor.load(model), pieces.dataset
    for number, rows in asked.items():
        posts = posts_of(pieces.content(number, rows), dataset.files)
        report = part_of(progress, PREDICTING, number * PIECE, len(posts), len(dataset), PREDICTING)
        yield number, predictor.table(posts, report)


def _protect_inputs(options: Namespace, inputs: Iterable[Path | None]) -> None:
    """`inputs` may be an iterator only for DATA, which has no slide."""
    for output in filter(None, (options.out, options.slide)):
        require_not_input(output, chain(model_folder(options.model).iterdir(), inputs))


def _save(pieces: Iterable[tuple[pd.DataFrame, pd.DataFrame, OwnColumns]], out: Path) -> None:
    """JSON files hold the records of `--json`. The other formats get one flat row per post. Own columns come last."""

    def records(table: pd.DataFrame, content: pd.DataFrame) -> pd.DataFrame:
        nested = pd.DataFrame([prediction.to_dict() for prediction in predictions_in(table)])
        return nested.assign(input_text=as_typed(content)["text"], input_image=content["image"])

    shape = records if out.suffix.lower() in (".json", ".jsonl") else with_content
    with writing(out) as file:
        writer_for(out)((own.after(shape(table, content)) for table, content, own in pieces), file)


def _one_line(prediction: Prediction) -> str:
    if prediction.error:
        return f"{printable(prediction.id)}\terror\t{printable(prediction.error)}"
    return f"{printable(prediction.id)}\t{prediction.label}\trisk {prediction.risk_in_words}\t{prediction.rule or ''}"


def _in_full(prediction: Prediction, story: Story) -> str:
    assert prediction.probabilities and prediction.label_set
    lines = [
        f"{story.headline} ({story.risk})",
        story.sentence,
        "Probabilities  " + ", ".join(f"{label} {p:.0%}" for label, p in prediction.probabilities.items()),
        "90% label set  " + ", ".join(prediction.label_set),
    ]
    for modality, opinion in (("text", prediction.text), ("image", prediction.image)):
        if opinion:
            lines.append(f"{SPOKEN[modality].capitalize():<15}{opinion.reading}, uncertainty {opinion.uncertainty:.2f}")
    if prediction.picture_text:
        lines.append(f"Its words      {printable(prediction.picture_text)}")
    if prediction.opposite_chance:
        lines.append(
            f"Opposite       {prediction.opposite_chance:.0%} chance that one is positive and the other negative"
        )
    return "\n".join(lines)
