import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..logs import as_problem, log, logging_to_stderr
from .common import Failure, run, setting_flags, take_settings


@click.command("serve")
@setting_flags()
def command(**given: Any) -> None:
    """Run the server.

    Each flag is also a variable (TYMPAN_EXPORT_SLOTS) and a key in the --config file.
    """
    with _failures_logged(given["log_format"] or os.environ.get("TYMPAN_LOG_FORMAT")):
        settings = take_settings(given)

    # Modules live for ever. Searching them for garbage would slow the start, and stall the loop.
    gc.disable()
    from ..server import serve  # After the settings, so that a mistake in them shows at once.

    gc.freeze()
    gc.enable()

    form = settings.log_format
    with _failures_logged(form), logging_to_stderr(settings.log_level.upper(), form):
        run(serve, settings, click.echo)


@contextmanager
def _failures_logged(form: str | None) -> Iterator[None]:
    """Whoever reads JSON lines must also be able to read why the server ended."""
    try:
        yield
    except Exception as error:
        if form != "json":
            raise
        with logging_to_stderr("ERROR", form):
            if not isinstance(error, Failure):
                as_problem(error, "the server")
                sys.exit(1)
            log.critical("cannot start reason=%s", error.message)
        sys.exit(error.exit_code)
