"""The `dubio` command: its options, and its exit status. Each command's work is in `commands/`."""

import argparse
import atexit
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from .errors import DubioError, refusing_out_of_memory

NOISE_KINDS = "gaussian, salt-pepper, blur, jpeg, typos, missing-text or missing-image"
DATA_HELP = "a table, an export, MVSA, or a folder or zip of pictures"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DubioError(f"{message}. See `{self.prog} --help`.")


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs = [pair.partition("=") for pair in text.split(",")]
    if not all(key.strip() and value.strip() for key, _, value in pairs):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return [(key.strip(), value.strip()) for key, _, value in pairs]


def _path(text: str) -> Path:
    """A shell expands no ~ in --out=~/a.csv, and cmd.exe none at all."""
    return Path(os.path.expanduser(text))


def _names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.lower().replace(",", " ").split()))


def _whole(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return read


def _reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table")
    group.add_argument(
        "--column",
        type=_pairs,
        action="extend",
        default=[],
        metavar="ROLE=NAME",
        help="which column is the text, image, id, label, text_label, image_label or annotator: "
        "a header, a position, a dotted path or none",
    )
    group.add_argument(
        "--labels",
        type=_pairs,
        action="extend",
        default=[],
        metavar="VALUE=LABEL,...",
        help="what label cells mean, as in 0=negative,1=neutral,2=positive",
    )
    group.add_argument(
        "--pictures", type=_path, metavar="DIR|ZIP", help="where the pictures are (default: beside the table)"
    )
    group.add_argument("--sheet", help="the workbook sheet to read")
    group.add_argument("--header-row", type=_whole(0, 10**6), metavar="N", help="the header's row, or 0 for none")
    group.add_argument("--encoding", help="of a text file that is not Unicode or Windows-1252")


def _where(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--where", action="append", default=[], metavar="FILTER", help="as in brand=Acme or likes>=100")


def _groups(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", metavar="COLUMN", help="group by one of your columns, by hashtag or by topic")
    parser.add_argument("--weight", metavar="COLUMN", help="count each post by this number, such as its likes")
    parser.add_argument("--period", choices=["hour", "day", "week", "month", "quarter", "year"], help="for dates")


def _data(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument("data", type=_path, nargs="?" if optional else None, metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--consistent", action="store_true", help="only posts whose two labels agree, as in MVSA-Single-Small"
    )
    _where(parser)
    _reading(parser)


def _model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a model folder, or dubio (the default), ulf-huc or ulf")


def _training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoders",
        choices=["default", "multilingual", "english", "plain", "paper"],
        help="default: a multilingual encoder with dubio's adapter, and SigLIP 2; multilingual: without the adapter; "
        "english and plain: RoBERTa with and without an adapter; paper: BERT and ResNet",
    )
    parser.add_argument("--preset", choices=["paper"], help="fine-tune BERT and ResNet with the paper's settings")
    parser.add_argument(
        "--set", type=_pairs, action="extend", default=[], metavar="NAME=VALUE,...", help="settings, as in epochs=5"
    )


def _recipe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", help="see `dubio methods` (default: dubio, or ulf-huc with --preset paper)")
    _training(parser)
    parser.add_argument("--seed", type=_whole(0, 2**32 - 1), default=0, metavar="N")


def _start(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="start", metavar="MODEL", help="improve this model, instead of training a new one"
    )


def _own_labels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--file-labels", action="store_true", help="leave out the labels that you gave in the app")


def _resume(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--resume", action="store_true", help="go on from where stopped work was saved")


def _reproduce(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=_path, metavar="DATA", help=f"{DATA_HELP}, or a folder of both MVSA archives")
    parser.add_argument("--out", type=_path, required=True, metavar="DIR", help="a new folder, or one to go on with")
    parser.add_argument("--sets", type=_names, default=(), metavar="NAME,...", help="of single, small and multiple")
    parser.add_argument("--methods", type=_names, default=(), metavar="NAME,...", help="default: all")
    parser.add_argument(
        "--train-posts", type=_whole(20, 10**9), metavar="N", help="shorten: train on a sample this large"
    )
    parser.add_argument("--seeds", type=_whole(1, 100), default=5, metavar="N", help="default: 5")
    parser.add_argument(
        "--trials", type=_whole(1, 5), default=3, metavar="N", help="learning rates to try (default: 3)"
    )
    parser.add_argument("--noise-seeds", type=_whole(0, 100), default=5, metavar="N", help="default: 5; 0 for no noise")
    _reading(parser)


def _splits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--splits", type=_path, metavar="DIR", help="a folder of train, dev and test files with ids")


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _new_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=_path, required=True, metavar="DIR", help="a new folder for the model")


def _app(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=_path, help=DATA_HELP)
    parser.add_argument("--port", type=int, metavar="N")
    parser.add_argument(
        "--share",
        nargs="?",
        const="auto",
        metavar="ADDRESS",
        help="serve an audience at this address of this machine, which may be left out if there is only one",
    )
    parser.add_argument("--public-url", metavar="URL", help="serve an audience through a reverse proxy at this URL")
    _reading(parser)


def _predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=_path, nargs="?", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--text")
    parser.add_argument("--image", type=_path, metavar="FILE")
    parser.add_argument(
        "--out", type=_path, metavar="FILE", help="save as .csv, .tsv, .xlsx, .json, .jsonl or .parquet"
    )
    parser.add_argument("--slide", type=_path, metavar="FILE.png", help="save the post and its answer as a slide")
    parser.add_argument("--ray", metavar="ADDRESS", help="predict DATA on this Ray cluster, and write Parquet")
    _where(parser)
    _reading(parser)


def _damage(parser: argparse.ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--noise", required=required, metavar="KIND", help=NOISE_KINDS)
    parser.add_argument(
        "--epsilon", type=float, required=required, metavar="E", help="the strength of the noise, from 0 to 10"
    )
    parser.add_argument("--wrap", action="store_true", help="let Gaussian noise wrap round, as in published figures")


def _noise(parser: argparse.ArgumentParser) -> None:
    _damage(parser, required=True)
    parser.add_argument("--out", type=_path, required=True, metavar="DIR", help="a new folder for the damaged posts")
    parser.add_argument("--seed", type=_whole(0, 2**32 - 1), default=0, metavar="N")


def _evaluate(parser: argparse.ArgumentParser) -> None:
    _data(parser, optional=True)
    parser.add_argument(
        "--predictions", type=_path, metavar="FILE", help="score your own model's outputs, in columns such as p_NAME"
    )
    parser.add_argument("--name", help="what the app calls that model (default: the file's name)")
    _damage(parser)
    parser.add_argument(
        "--folds", type=_whole(2, 10**6), metavar="K", help="train K models, and score each post out of fold"
    )


def _sample(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=_path, metavar="DATA", help=DATA_HELP)
    parser.add_argument("--size", type=_whole(1, 10**9), default=200, metavar="N", help="posts to draw (default: 200)")
    parser.add_argument(
        "--out", type=_path, required=True, metavar="FILE", help="the table to fill in, such as a .xlsx"
    )
    parser.add_argument("--seed", type=_whole(0, 2**32 - 1), default=0, metavar="N")
    _reading(parser)


def _report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=_path, metavar="DATA", help=DATA_HELP)
    _groups(parser)
    parser.add_argument("--audit", type=_path, metavar="FILE", help="a filled-in sample (default: the app's audit)")
    _where(parser)
    parser.add_argument("--date", metavar="COLUMN", help="the dates of the trend (default: the first such column)")
    parser.add_argument("--out", type=_path, metavar="FILE.html", help="save a report to read and print")
    _reading(parser)


def _cache(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="delete the cached features")


COMMANDS = {
    "app": ("open the app in a browser (the default)", [_app, _model, _splits]),
    "predict": ("answer one post, or a table of posts", [_predict, _model, _json]),
    "polarity": ("count where text and picture labels disagree", [_data, _own_labels, _groups, _json]),
    "sample": ("draw posts at random, for you to label as an audit", [_sample]),
    "report": ("give each label's share with its interval, by group and over time", [_report, _model, _json]),
    "train": (
        "train and calibrate a model, or improve one",
        [_data, _own_labels, _new_model, _start, _recipe, _splits, _resume],
    ),
    "calibrate": ("fit a model's risks and label sets to your posts", [_data, _own_labels, _new_model, _model]),
    "evaluate": (
        "score a model on labelled posts, or a file of predictions",
        [_evaluate, _own_labels, _model, _splits, _recipe, _json],
    ),
    "noise": ("write the damaged posts that evaluate meets, for your own model", [_data, _own_labels, _noise, _splits]),
    "reproduce": ("write the paper's tables and figures, with every baseline", [_reproduce, _splits, _training]),
    "methods": ("list the methods", [_json]),
    "download": ("fetch and convert the encoders, for use offline", [_model]),
    "cache": ("show or clear the cached features", [_cache]),
}


def _with_labels_attached(arguments: Sequence[str]) -> list[str]:
    """argparse takes the value in `--labels -1=negative` for an option, unless an equals sign attaches it."""
    attached: list[str] = []
    for argument in arguments:
        if attached and attached[-1] in ("--labels", "--label") and re.match(r"-[^=]*=(?i:neg|neu|pos|none)", argument):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="dubio", description="Sentiment of posts with a text and a picture, and the risk of being wrong."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (summary, option_groups) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        for add_options in option_groups:
            add_options(command)
    implied = not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help"))
    return parser.parse_args(["app", *arguments] if implied else arguments)


def _skip_last_collection() -> None:
    """Python would spend most of a second on torch's objects as it ends.

    Triton, which torch loads for training, would then fill the terminal with a report of leaks.
    """
    if "triton" not in sys.modules:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """0: done. 1: done, but some rows failed. 2: refused."""
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = _parse(_with_labels_attached(sys.argv[1:] if arguments is None else arguments))
        with refusing_out_of_memory():
            status: int = importlib.import_module(f".commands.{options.command}", __package__).run(options)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as in `dubio predict posts.csv | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (DubioError, OSError) as error:
        print(f"dubio: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("dubio: Stopped. What was encoded is cached, so a rerun goes on from there.", file=sys.stderr)
        return 130
