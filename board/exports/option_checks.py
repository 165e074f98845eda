"""Refuses options that are right in themselves, but do not fit the document that they come with."""

from collections.abc import Collection

from ..problems import mistake
from .options import Options
from .records import check_pattern
from .steps.standards import FacturX


def needs_invoice_xml(options: Options) -> bool:
    """Whether the template is to make the XML of a Factur-X invoice."""
    return any(isinstance(step, FacturX) and not step.file for step in options.steps)


def check_options(
    options: Options, prefix: str = "", *, template: str | None = None, has_records: bool = False
) -> None:
    """`prefix` is what stands before an option's name in the request."""
    factur_x = prefix + ("factur_x" if options.factur_x else "finish")
    if needs_invoice_xml(options) and template != "invoice":
        rule = "only the invoice template makes its own XML. With any other document, send the XML"
        raise mistake(factur_x, f"{rule} as an asset, and name it as `file` in a factur_x step")
    if not has_records:
        if options.separate or options.record_name:
            option = "separate" if options.separate else "record_name"
            raise mistake(prefix + option, "needs a template, and a list of records as its data")
        return
    if options.format != "pdf":
        raise mistake(prefix + "format", "a screenshot shows one record, and the data is a list")
    if options.record_name:
        check_pattern(options.record_name)
    if any(isinstance(step, FacturX) for step in options.steps):
        if not options.separate:
            raise mistake(factur_x, "a Factur-X invoice is a file of its own, so add separate")
        if not needs_invoice_xml(options):
            raise mistake(factur_x, "each record needs an XML of its own, so leave out `file`")


def check_named_assets(options: Options, paths: Collection[str], prefix: str = "") -> None:
    """Refuse a step that names a file which is in no folder of the document.

    Which folder counts is known only once the page has been found, so the job looks again.
    """
    for step in options.steps:
        for wanted in step.assets:
            if wanted not in paths and not any(path.endswith(f"/{wanted}") for path in paths):
                message = f"{step.op} needs the asset {wanted}, which was not sent"
                raise mistake(f"{prefix}finish", message)
