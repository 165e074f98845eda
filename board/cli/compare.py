import json
from pathlib import Path
from typing import Any

import click
import trio

from ..basics import MIB
from ..client import AsyncClient
from ..problems import Problem
from .common import Failure, describe, read_file, setting_flags, take_settings, write_file
from .connect import anywhere, server_flag
from .result_table import show_result

MAX_SOURCE = 16 * MIB


@click.command("compare")
@click.argument("invoice", type=click.Path(path_type=Path))
@click.argument("order", type=click.Path(path_type=Path))
@click.option("--profile", help="How to read the two files")
@click.option("--order-number", help="Which order, if the CSV holds several")
@click.option("--json", "as_json", is_flag=True, help="Print the result, or the problem, as JSON")
@click.option("--out-dir", type=click.Path(path_type=Path), help="A folder for all the outputs")
@server_flag()
@setting_flags("compare_profiles")
def command(
    invoice: Path,
    order: Path,
    profile: str | None,
    order_number: str | None,
    as_json: bool,
    out_dir: Path | None,
    server: str | None,
    **given: Any,
) -> None:
    """Compare an invoice PDF with an order CSV.

    Exits with 0 for a match, 1 for any other verdict, and 2 for a refusal or an error.
    """
    settings = take_settings(given)

    async def compare(client: AsyncClient) -> dict[str, Any] | Problem:
        try:
            sources = [
                await trio.to_thread.run_sync(read_file, path, MAX_SOURCE)
                for path in (invoice, order)
            ]
            comparison = await client.compare(
                *sources, name=invoice.name, profile=profile, order_number=order_number
            )
        except Problem as problem:
            return problem
        if out_dir:
            for name in (await client.job(comparison.job))["outputs"]:
                data = await client.output(comparison.job, name)
                await trio.to_thread.run_sync(write_file, out_dir / Path(name).name, data)
        return comparison.result

    result = anywhere(server, settings, "compare", compare)
    if as_json:
        click.echo(
            json.dumps(result.to_json() if isinstance(result, Problem) else result, indent=2)
        )
    if isinstance(result, Problem):
        raise Failure(describe(result))
    if not as_json:
        show_result(result)
    raise SystemExit(0 if result["verdict"] == "match" else 1)
