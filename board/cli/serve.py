import gc
import logging
from typing import Any

import click

from ..logs import logging_to_stderr
from .common import run, setting_flags, take_settings


@click.command("serve")
@setting_flags()
def command(**given: Any) -> None:
    """Run the server.

    Each flag is also a variable (TYMPAN_EXPORT_SLOTS) and a key in the --config file.
    """
    settings = take_settings(given)

    # Modules live for ever. Searching them for garbage would slow the start, and stall the loop.
    gc.disable()
    from ..server import serve  # After the settings, so that a mistake in them shows at once.

    gc.freeze()
    gc.enable()

    with logging_to_stderr(logging.INFO):
        run(serve, settings, click.echo)
