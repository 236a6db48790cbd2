"""`dubio predict`."""

import json
from argparse import Namespace
from pathlib import Path

import pandas as pd

from ..data.exports import WRITERS, writer_for
from ..data.files import Folder
from ..data.posts import Picture, Post
from ..data.texts import whole
from ..errors import DubioError
from ..models.catalog import DEFAULT, model_folder, read_card
from ..models.prediction import Prediction, predictions_in, with_content
from ..storage import write_file
from ..words import SPOKEN
from .common import printable, read_data, report_failures, say, terminal_progress


def run(options: Namespace) -> int:
    single = options.data is None
    if not single and (options.text is not None or options.image):
        raise DubioError("Give DATA, or --text and --image, but not both.")
    if single and not (options.text or "").strip() and options.image is None:
        raise DubioError("There is no text and no picture. Give --text, --image or a table of posts.")
    read_card(options.model or DEFAULT)
    posts, content, inputs = _single(options) if single else _many(options)
    if options.out:
        _check_output(options.out, [*inputs, *model_folder(options.model or DEFAULT).iterdir()])

    from ..models.predictor import Predictor  # torch is slow to import, and refusals should be quick

    predictor = Predictor.load(options.model or DEFAULT)
    tables, failures, cut = [], {}, 0
    with terminal_progress() as progress:
        for table in predictor.tables(posts, progress):
            for prediction in predictions_in(table):
                if prediction.error and single:
                    raise DubioError(prediction.error)
                if prediction.error:
                    failures[f"post {prediction.id}"] = prediction.error
                cut += prediction.truncated
                if options.json:
                    print(json.dumps(prediction.to_dict()))
                elif single:
                    print(_in_full(prediction, predictor.explain(prediction)))
                elif not options.out:
                    print(_one_line(prediction))
            if options.out:
                tables.append(table)
    if options.out:
        write_file(options.out, _file(pd.concat(tables, ignore_index=True), content, options.out))
        say(f"Saved {len(posts):,} prediction(s) to {options.out}.")
    if cut:
        say(f"{cut:,} text(s) were too long for the encoder, which read only the start.")
    return report_failures(failures)


def _single(options: Namespace) -> tuple[list[Post], pd.DataFrame, list[Path | None]]:
    text = whole(options.text or "")
    post = Post("1", text, Picture.of(options.image) if options.image else None)
    post.check()
    if post.image:
        post.image.open()
    return [post], pd.DataFrame({"text": [text], "image": [str(options.image or "")]}), [options.image]


def _many(options: Namespace) -> tuple[list[Post], pd.DataFrame, list[Path | None]]:
    dataset = read_data(options, labels=False)
    dataset.require_content()
    inputs = [options.data, dataset.table_path]
    if options.out and options.out.exists() and isinstance(dataset.files, Folder):
        inputs += [dataset.files.locate(name) for name in dataset.frame["image"].tolist() if name]
    return dataset.posts(), dataset.frame.reset_index(drop=True), inputs


def _check_output(out: Path, inputs: list[Path | None]) -> None:
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise DubioError(f"{out} is an input file. Choose another name for --out.")
    if out.is_dir():
        raise DubioError(f"{out} is a folder. Give --out a file name ending in one of {', '.join(WRITERS)}.")
    writer_for(out)


def _file(table: pd.DataFrame, content: pd.DataFrame, out: Path) -> bytes:
    """JSON files hold the records of `--json`. The other formats get one flat row per post."""
    if out.suffix.lower() in (".json", ".jsonl"):
        records = pd.DataFrame([prediction.to_dict() for prediction in predictions_in(table)])
        return writer_for(out)(records.assign(input_text=content["text"], input_image=content["image"]))
    return writer_for(out)(with_content(table, content))


def _one_line(prediction: Prediction) -> str:
    if prediction.error:
        return f"{printable(prediction.id)}\terror\t{printable(prediction.error)}"
    return f"{printable(prediction.id)}\t{prediction.label}\trisk {prediction.risk_in_words}\t{prediction.rule or ''}"


def _in_full(prediction: Prediction, reason: str) -> str:
    assert prediction.probabilities and prediction.label_set
    lines = [
        f"{prediction.headline} ({prediction.risk_in_words} risk of being wrong)",
        reason,
        "Probabilities  " + ", ".join(f"{label} {p:.0%}" for label, p in prediction.probabilities.items()),
        "90% label set  " + ", ".join(prediction.label_set),
    ]
    for modality, opinion in (("text", prediction.text), ("image", prediction.image)):
        if opinion:
            lines.append(f"{SPOKEN[modality].capitalize():<15}{opinion.label}, uncertainty {opinion.uncertainty:.2f}")
    return "\n".join(lines)
