"""`dubio sample`."""

from argparse import Namespace
from pathlib import Path

from ..data.audit_files import draw_audit, read_audit_rows
from ..data.columns import LabelsUnclear
from ..data.exports import writer_for
from ..errors import DubioError
from ..storage.atomic import writing
from ..storage.outputs import require_not_input
from ..words import NONE
from .common import input_files, read_data, report_failures, say, say_columns
from .outputs import saves_file


def _holds_labels(path: Path) -> bool:
    try:
        return bool((read_audit_rows(path).votes != NONE).any())
    except DubioError as error:
        return isinstance(error, LabelsUnclear)


@saves_file
def run(options: Namespace) -> int:
    write = writer_for(options.out)
    dataset = read_data(options, labels=False)
    dataset.require_content()
    require_not_input(options.out, input_files(options, dataset))
    if _holds_labels(options.out):
        raise DubioError(f"{options.out} holds labels, which a new audit would erase. Choose another name.")
    table = draw_audit(dataset, options.size, options.seed)
    say_columns(dataset)
    with writing(options.out) as file:
        write([table], file)
    drawn = f"{len(table):,} of {len(dataset):,} posts, drawn at random," if len(table) < len(dataset) else "every post"
    say(f"Saved {drawn} to {options.out}.")
    say("Fill in negative, neutral or positive from the top down, then give it to `dubio report` as --audit.")
    errors = dataset.frame["error"]
    return report_failures(errors[errors != ""].to_dict())
