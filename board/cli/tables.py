"""Tables for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .common import plain


def make_table(*headings: str, right: tuple[str, ...] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if heading in right else "left", overflow="fold")
    return table


def add_row(table: Table, *cells: object, style: str | None = None) -> None:
    """As text, never as markup."""
    table.add_row(*(Text(plain("" if cell is None else cell)) for cell in cells), style=style)


def show(*things: Table | Text | str) -> None:
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 400  # A number that is folded cannot be searched for.
    for thing in things:
        console.print(thing)
