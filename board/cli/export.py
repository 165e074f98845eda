import os
from pathlib import Path
from typing import Any

import click
import trio
from rich.console import Console
from rich.progress import track

from ..client import AsyncClient, ConnectionFailed, Files, Template, TympanError, Zip
from ..exports.bundles import MARKDOWN_SUFFIXES, MAX_BYTES, Bundle, as_page, is_markdown
from ..exports.options import Options
from ..exports.sources import Source
from ..problems import InvalidRequest, Problem
from ..settings import SHARED_BY_NODES
from ..validation import parse_json, validate
from .common import (
    Failure,
    describe,
    flags,
    plain,
    read_file,
    setting_flags,
    take_settings,
    write_file,
)
from .connect import anywhere, as_problem, server_flag
from .references import add_hidden_assets, gather, pictures_in, why_withheld


@click.command("export")
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The PDF; - for stdout")
@click.option("--out-dir", type=click.Path(path_type=Path), help="A folder for the PDFs")
@click.option("--template", metavar="NAME", help="For .json inputs: cv, invoice or one of your own")
@flags(Options)
@server_flag()
@setting_flags(
    "templates_dir", "chromium", "chromium_sandbox", "export_timeout", "export_memory_mb"
)
def command(
    inputs: list[Path],
    output: Path | None,
    out_dir: Path | None,
    template: str | None,
    server: str | None,
    **given: Any,
) -> None:
    """Export pages to PDF.

    An input is an .html or .md file (with the files in its folder that it refers to), a .zip, a
    folder with an index.html or index.md, or a .json file of data for --template. Each PDF is
    named after its input, in the current folder.
    """
    if server and given["templates_dir"]:
        raise click.UsageError("A server has its own templates. Leave out --templates-dir.")
    if template and not any(source.suffix.lower() == ".json" for source in inputs):
        raise click.UsageError("--template is for .json inputs, and there is none.")
    settings = take_settings(given, SHARED_BY_NODES)
    options = {name: value for name, value in given.items() if value is not None}
    if output and (out_dir or len(inputs) > 1):
        raise click.UsageError("-o names the PDF of one input. For several, use --out-dir.")
    try:
        validate(Options, options)
    except Problem as problem:
        raise Failure(problem) from None
    targets = [output] if output else _name_targets(inputs, out_dir or Path())

    async def export_all(client: AsyncClient) -> int:
        console, failures = Console(stderr=True), 0
        pairs = list(zip(inputs, targets, strict=True))
        is_quiet = len(pairs) == 1 or not console.is_terminal
        progress = track(pairs, "Exporting", console=console, transient=True, disable=is_quiet)
        for source, target in progress:
            try:
                pdf, warnings = await _export(client, source, template, options)
                await trio.to_thread.run_sync(_save, target, pdf, inputs)
                lines = [f"{source}: warning: {warning}" for warning in warnings]
                lines.append(f"{source} -> {target}")
            except (Problem, Failure) as error:
                failures += 1
                reason = describe(error) if isinstance(error, Problem) else error.message
                lines = [f"{source}: error: {reason}"]
            console.out(plain("\n".join(lines)), highlight=False)
        if failures and len(pairs) > 1:
            console.out(f"{failures} of {len(pairs)} inputs failed.", highlight=False)
        return failures

    if anywhere(server, settings, "export", export_all):
        raise SystemExit(Failure.exit_code)


def _name_targets(inputs: list[Path], folder: Path) -> list[Path]:
    """Inputs of the same name, such as two index.html, must not overwrite each other."""
    targets: dict[str, Path] = {}
    for source in inputs:
        name = stem = source.resolve().name if os.path.isdir(source) else source.stem
        number = 1
        while name.casefold() in targets:
            name = f"{stem}-{(number := number + 1)}"
        targets[name.casefold()] = folder / f"{name}.pdf"
    return list(targets.values())


async def _export(
    client: AsyncClient, source: Path, template: str | None, options: dict[str, Any]
) -> tuple[bytes, list[str]]:
    """The PDF, and its warnings."""
    document, outside = await trio.to_thread.run_sync(
        _prepare, source, template, abandon_on_cancel=True
    )
    try:
        export = await client.export(document, **options)
    except ConnectionFailed:  # The other inputs would fare no better, so this ends the command.
        raise
    except TympanError as error:
        raise as_problem(error) from None
    warnings = []
    for each in export.warnings:
        withheld = None
        if each.code == "asset_missing" and isinstance(document, Files):
            withheld = await trio.to_thread.run_sync(_as_withheld, source, each.url, outside)
        warnings.append(withheld or ": ".join(filter(None, (each.url, each.message))))
    return export.pdf, warnings


def _as_withheld(source: Path, path: str, outside: dict[str, str]) -> str | None:
    """The warning for a file that the server missed because it was not sent."""
    # The browser stops ../ at the top of the document, so its address is not the author's.
    if path in outside:
        return f"{outside[path]}: Files outside the page's folder are not sent."
    reason = why_withheld(source if os.path.isdir(source) else source.parent, path)
    return reason and f"{path}: {reason}"


def _prepare(source: Path, template: str | None) -> tuple[Files | Zip | Template, dict[str, str]]:
    """What to print, and the files that were left out for lying outside a page's folder."""
    suffix = source.suffix.lower()
    if os.path.isdir(source):
        bundle = _whole_folder(source)
        entry = bundle.find_page()
        page = _as_html(Path(entry), bundle.files[entry])
        outside = add_hidden_assets(bundle, source, entry, page)
        return Files(bundle.files), outside
    if suffix == ".zip":
        return Zip(read_file(source, 2 * MAX_BYTES)), {}
    if suffix == ".json":
        if not template:
            raise InvalidRequest("Say which template this data is for, such as --template cv.")
        data = parse_json(read_file(source, MAX_BYTES))
        validate(Source, {"template": template, "data": data})
        return Template(template, data, assets=pictures_in(data, source.parent)), {}
    if suffix not in (".html", ".htm", ".xhtml", *MARKDOWN_SUFFIXES) and os.path.isfile(source):
        raise InvalidRequest("An input is an .html, .md, .json or .zip file, or a folder.")
    bundle, outside = gather(source, _as_html(source, read_file(source, MAX_BYTES)))
    return Files(bundle.files), outside


def _as_html(page: Path, content: bytes) -> bytes:
    """Markdown is converted here, to see which files it refers to."""
    if not is_markdown(page.name):
        return content
    from ..exports.conversion.markdown import decode_markdown, markdown_page

    name = os.fsencode(page.stem).decode(errors="replace")
    return as_page(markdown_page(decode_markdown(content), name))


def _whole_folder(folder: Path) -> Bundle:
    """Without its hidden files."""
    root, bundle = folder.resolve(), Bundle()
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if os.path.isfile(path) and path.resolve().is_relative_to(root):
                name = os.fsencode(path.relative_to(root)).decode(errors="replace")
                bundle.add(name, read_file(path, MAX_BYTES))
    return bundle


def _save(target: Path, pdf: bytes, inputs: list[Path]) -> None:
    if str(target) == "-":
        click.echo(pdf, nl=False)
    else:
        write_file(target, pdf, inputs)
