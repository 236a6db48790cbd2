"""`dubio report`."""

import json
from argparse import Namespace
from itertools import chain

from ..data.audit_files import read_audit
from ..data.audits import Audit, audit_order
from ..data.columns import LabelsUnclear
from ..data.dataset import Dataset
from ..errors import DubioError
from ..figures.shares import accuracy_in_words, advice_in_words, group_table, overall_table, share_names
from ..inference.catalog import DEFAULT, read_card
from ..storage.atomic import write_file
from ..storage.outputs import require_not_input
from ..storage.paths import data_home
from ..workspace.audits import AuditBook
from ..workspace.data_report import Report, make_report
from ..workspace.notes import Note, Notebook, has_notes
from .common import (
    input_files,
    layout_of,
    print_table,
    printable,
    read_data,
    report_failures,
    say,
    say_columns,
    terminal_progress,
)
from .outputs import saves_file


def _read(options: Namespace) -> Dataset:
    """With its labels, so that the app's run and filters fit it. But no share needs them, so they are no obstacle."""
    try:
        return read_data(options)
    except LabelsUnclear:
        return read_data(options, labels=False)


def _from_the_app(options: Namespace, dataset: Dataset) -> tuple[dict[str, Note], Audit]:
    """The notes on this data, and the audit that the app drew of it."""
    if not has_notes(data_home(), dataset.name):
        return {}, Audit.empty()
    notebook = Notebook.of(data_home(), dataset.name, dataset, str(options.data.resolve()))
    notes, book = notebook.load()[0], AuditBook.of(notebook)
    if options.audit or not book.size:
        return notes, Audit.empty()
    say("Using the audit that was drawn in the app.")
    return notes, book.state(audit_order(dataset), notes).audit


def _print(report: Report) -> None:
    posts, audited = report.overall.counts.iloc[0]
    weighted = f", weighted by {report.weight}" if report.weight else ""
    print(printable(f"{posts:,} posts{weighted}, {audited:,} audited, answered by {report.run.title}"))
    print_table(overall_table(report.overall))
    if report.grouping and report.groups:
        print_table(group_table(report.groups, report.grouping.by, share_names(report.overall)))
    print(f"\n{accuracy_in_words(report.accuracy)}\n{advice_in_words(report.overall)}")


@saves_file
def run(options: Namespace) -> int:
    if options.out and options.out.suffix.lower() not in (".html", ".htm"):
        raise DubioError(f"The report is a web page, so {options.out} must end in .html. For data, give --json.")
    model = options.model or DEFAULT
    read_card(model)
    dataset = _read(options)
    if options.out:
        require_not_input(options.out, chain([options.audit], input_files(options, dataset)))
    notes, audit = _from_the_app(options, dataset)
    if options.audit:
        audit = read_audit(options.audit, dataset, layout_of(options))
    chosen = {name: getattr(options, name) for name in ("by", "weight", "where", "date", "period")}
    say_columns(dataset)
    with terminal_progress() as progress:
        report = make_report(dataset, audit, model=model, notes=notes, progress=progress, **chosen)
    if options.json:
        print(json.dumps(report.to_dict()))
        say(advice_in_words(report.overall))
    else:
        _print(report)
    if audit.unlabelled:
        say(f"{audit.unlabelled:,} of the audit's {audit.unlabelled + len(audit):,} posts have no label that counts.")
    for caution in report.cautions:
        say(caution)
    if dataset.has_labels and not len(audit):
        say("The data's own labels are not used. If they cover every post, or a random draw, give it as --audit too.")
    if options.out:
        write_file(options.out, report.to_html().encode())
        say(f"Saved the report to {options.out}.")
    return report_failures(report.run.failures.to_dict())
