import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import trio
from rich.progress import Progress

from ..client import AsyncClient, ConnectionFailed, Export, TympanError
from ..exports.options import Options
from ..problems import Problem
from ..settings import SHARED_BY_NODES
from ..validation import validate
from .common import Failure, describe, flags, plain, reporting, setting_flags, take_settings
from .connect import anywhere, as_problem, server_flag
from .destination import OUTPUT_HELP, Destination, default_output
from .export_inputs import DATA_SUFFIXES, TABLE_SUFFIXES, Input, prepare
from .progress import JobBar, progress_bars
from .step_lists import FINISH_HELP, Outcome, StepList, outcome_of, read_steps

CSV_FLAGS = ("group_by", "group_into", "numbers", "decimal_mark", "date_format", "encoding")
EXAMPLES = """\b
Examples:
  tympan export report.html --pdfa 2b
  tympan export lines.csv --template invoice --group-by number --separate -o invoices/"""


@click.command("export", epilog=EXAMPLES)
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", metavar="PATH", help=OUTPUT_HELP)
@click.option("--out-dir", type=click.Path(path_type=Path), help="A folder for the PDFs")
@click.option("--template", metavar="NAME", help="For data: cv, invoice or one of your own")
@flags(Options, [name for name in Options.model_fields if name != "finish"])
@click.option("--finish", metavar="STEPS", help=FINISH_HELP)
@click.option("--group-by", metavar="HEADING", help="CSV: rows that agree here are one record")
@click.option(
    "--group-into",
    metavar="NAME",
    multiple=True,
    help="CSV: the list that each of those rows adds to; lines by default. Repeatable",
)
@click.option(
    "--number",
    "numbers",
    metavar="HEADING",
    multiple=True,
    help="CSV: a column of numbers, for a template of your own. Repeatable",
)
@click.option(
    "--decimal-mark",
    type=click.Choice([".", ","]),
    metavar="MARK",
    help="CSV: a point or a comma, if the numbers leave it open",
)
@click.option("--date-format", metavar="FORMAT", help="CSV: how it writes dates, as in %d.%m.%Y")
@click.option("--encoding", metavar="NAME", help="CSV: if it is not Unicode or Windows-1252")
@server_flag()
@setting_flags(
    "templates_dir", "chromium", "chromium_sandbox", "export_timeout", "export_memory_mb"
)
def command(
    inputs: list[Path],
    output: str | None,
    out_dir: Path | None,
    template: str | None,
    finish: str | None,
    server: str | None,
    **given: Any,
) -> None:
    """Export pages to PDF.

    An input is an .html or .md file (with the files in its folder that it refers to), a .zip, a
    folder with an index.html or index.md, or a .json or .csv file of data for --template. Each PDF
    is named after its input, in the current folder.

    A JSON list, or a CSV file with a record in each row, is a mail merge. It gives one PDF with all
    the records, or with --separate a ZIP that has a PDF for each.
    """
    suffixes = {source.suffix.lower() for source in inputs}
    csv_flags = {name: value for name in CSV_FLAGS if (value := given.pop(name))}
    if server and given["templates_dir"]:
        raise click.UsageError("A server has its own templates. Leave out --templates-dir.")
    if template and suffixes.isdisjoint(DATA_SUFFIXES):
        raise click.UsageError("--template is for .json and .csv inputs, and there is none.")
    if csv_flags and suffixes.isdisjoint(TABLE_SUFFIXES):
        raise click.UsageError("A flag for CSV was given, and no input is a .csv file.")
    if "group_into" in csv_flags and "group_by" not in csv_flags:
        raise click.UsageError("--group-into goes with --group-by.")
    if given["record_name"] and not given["separate"]:
        raise click.UsageError("--record-name names the files of --separate. Give both.")
    if output and (out_dir or len(inputs) > 1):
        raise click.UsageError("-o names the PDF of one input. For several, use --out-dir.")
    settings = take_settings(given, SHARED_BY_NODES)
    options = {name: value for name, value in given.items() if value is not None}
    with reporting():
        listed = StepList() if finish is None else _steps(finish, inputs, template)
        options |= {"finish": listed.steps} if listed.steps else {}
        checked = validate(Options, options)
    outcome = outcome_of(checked.steps, is_several=checked.separate)
    exporter = _Exporter([*inputs, *listed.inputs], template, csv_flags, options, listed, outcome)
    stems = _stems(inputs)
    outputs = [output or _output(stem, out_dir, outcome, len(inputs) == 1) for stem in stems]

    async def export_all(client: AsyncClient) -> int:
        failures = 0
        with progress_bars() as bars:
            task = bars.add_task("Exporting", total=len(inputs), visible=len(inputs) > 1)
            for source, stem, target in zip(inputs, stems, outputs, strict=True):
                lines, has_failed = await exporter.export(client, bars, source, stem, target)
                failures += has_failed
                bars.advance(task)
                bars.console.out(plain("\n".join(lines)), highlight=False)
        if failures and len(inputs) > 1:
            click.echo(f"{failures} of {len(inputs)} inputs failed.", err=True)
        return failures

    if anywhere(server, settings, "export", export_all):
        raise SystemExit(Failure.exit_code)


def _steps(finish: str, inputs: list[Path], template: str | None) -> StepList:
    """A step may name a file beside the one page, or one inside a folder, a ZIP or a template."""
    packed = [path for path in inputs if os.path.isdir(path) or path.suffix.lower() == ".zip"]
    beside = [inputs[0].parent] if len(inputs) == 1 and not packed else []
    return read_steps(finish, beside, may_be_assets=bool(packed or template))


def _stems(inputs: list[Path]) -> list[str]:
    """Inputs of the same name, such as two index.html, must not overwrite each other."""
    stems: dict[str, str] = {}
    for source in inputs:
        name = stem = source.resolve().name if os.path.isdir(source) else source.stem
        number = 1
        while name.casefold() in stems:
            name = f"{stem}-{(number := number + 1)}"
        stems[name.casefold()] = name
    return list(stems.values())


def _output(stem: str, folder: Path | None, outcome: Outcome, is_alone: bool) -> str:
    if folder is None:
        return default_output(stem, outcome)
    if outcome == "several":  # The records of two inputs may have the same names.
        return os.path.join(folder if is_alone else folder / stem, "")
    return str(folder / f"{stem}.{'pdf' if outcome == 'pdf' else 'description.json'}")


@dataclass(frozen=True)
class _Exporter:
    inputs: Sequence[Path]  # Every file that was read, and so must not be written over.
    template: str | None
    csv_flags: dict[str, Any]
    options: dict[str, Any]
    listed: StepList
    outcome: Outcome

    async def export(
        self, client: AsyncClient, bars: Progress, source: Path, stem: str, output: str
    ) -> tuple[list[str], bool]:
        """The lines that tell how one input fared, and whether it failed."""
        files, lines = self.listed.files, []
        try:
            destination = Destination.of(output, self.outcome, self.inputs, may_replace=True)
            prepared = await trio.to_thread.run_sync(
                prepare, source, self.template, self.csv_flags, files.assets, abandon_on_cancel=True
            )
            if prepared.records:
                lines += [f"{source}: warning: {remark}" for remark in prepared.records.remarks]
            result = await self._print(client, bars, prepared, stem)
            name = f"{stem}.pdf" if self.outcome == "pdf" else None
            saved = await trio.to_thread.run_sync(destination.save, result, name)
        except (Problem, Failure) as error:
            reason = describe(error) if isinstance(error, Problem) else error.message
            return [*lines, f"{source}: error: {files.as_named(reason)}"], True
        for each in result.warnings:
            warning = await trio.to_thread.run_sync(prepared.explained, each)
            lines.append(f"{source}: warning: {files.as_named(warning)}")
        return [*lines, f"{source} -> {saved}"], False

    async def _print(
        self, client: AsyncClient, bars: Progress, prepared: Input, stem: str
    ) -> Export:
        options = self.options
        name = plain(stem).replace("\n", " ")[:190].strip()
        if name and (self.listed.steps or self.outcome != "pdf"):
            options = {"filename": name} | options  # Parts and bookmarks are named after it.
        try:
            if not prepared.is_mail_merge:
                return await client.export(prepared.document, **options)
            with closing(JobBar(bars, "Printing", "Finishing")) as bar:
                return await client.export(prepared.document, on_progress=bar.show, **options)
        except ConnectionFailed:  # The other inputs would fare no better, so this ends the command.
            raise
        except TympanError as error:
            problem = as_problem(error)
            problem.detail = prepared.retold(problem.detail)
            raise problem from None
