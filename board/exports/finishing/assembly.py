"""Makes a new PDF of pages from others, with all that belongs to those pages and nothing else."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import pikepdf

from . import attachments, bookmarks
from .batch import Batch, NamedPdf
from .damage import blaming
from .destinations import Destinations
from .page_content import inherited, items, member
from .page_labels import Label, labels_of, write_labels
from .tags import Tags, copy_tags
from .unused_resources import remove_unused

_MAX_LINKED = 100  # A chain of actions, or of a field's parents, may be a circle.
_SETTINGS = (
    "/Lang",
    "/Metadata",
    "/OutputIntents",
    "/PageLayout",
    "/PageMode",
    "/ViewerPreferences",
)


class Source:
    """A PDF that pages are taken from, and what is worked out once for all who take some."""

    def __init__(self, named: NamedPdf, *, is_divided: bool = False) -> None:
        self.named, self.pdf = named, named.pdf
        self._destinations = Destinations(self.pdf)
        if is_divided:
            remove_unused(self.pdf)
        for page in self.pdf.pages:
            for annotation in _annotations(page):
                self._spell_out(annotation, "/Dest")
                for action in _actions(annotation):
                    self._detach(action)

    def _detach(self, action: pikepdf.Dictionary) -> None:
        """Let it refer to nothing that would bring other pages' content along."""
        if "/SD" in action:  # It leads to a tag, and by way of that to the tags of all pages.
            del action.SD
        if action.get("/S") == "/GoTo":
            self._spell_out(action, "/D")
        for key in ("/Fields", "/T"):  # A button that resets, sends or hides fields.
            if isinstance(fields := action.get(key), pikepdf.Array):
                action[key] = pikepdf.Array(map(_by_name, fields.as_list()))
            elif fields is not None:
                action[key] = _by_name(fields)

    def _spell_out(self, holder: pikepdf.Dictionary, key: str) -> None:
        """pikepdf takes along only those destinations that it can follow."""
        if not self._destinations.is_usual(target := holder.get(key)):
            holder[key] = pikepdf.Array(self._destinations.place(target))

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.pdf)

    @cached_property
    def labels(self) -> list[Label] | None:
        return labels_of(self.pdf)

    @cached_property
    def bookmarks(self) -> bookmarks.Outline:
        return bookmarks.Outline(self.pdf)


Part = tuple[Source, Sequence[int]]  # The pages' indexes, in the order that they are to have.


def assemble(
    name: str,
    parts: Sequence[Part],
    main: NamedPdf,
    batch: Batch,
    *,
    headings: Sequence[str] = (),
    keeps_bookmarks: bool = True,
    keeps_attachments: bool = True,
) -> NamedPdf:
    """`main` is the PDF whose title, language and other settings the new one gets.

    With `headings`, each part's bookmarks go under one that has that title.
    """
    pdf, outline, start = pikepdf.new(), [], 0
    for number, (source, indexes) in enumerate(parts):
        batch.sources.append(source.pdf)
        with blaming(source.named.name):
            _add_pages(pdf, source, indexes, start)
            kept = source.bookmarks.of_pages(indexes, start) if keeps_bookmarks else []
            if keeps_attachments:
                attachments.copy_all(pdf, source.pdf)
        outline += [bookmarks.Item(headings[number], start, children=kept)] if headings else kept
        start += len(indexes)
    with blaming(name):
        _prune_fields(pdf)
        _copy_settings(pdf, main.pdf)
        bookmarks.append(pdf, outline)
        write_labels(pdf, [(source.labels, indexes) for source, indexes in parts])
        copy_tags(pdf, [(source.tags, indexes) for source, indexes in parts])
    version = max(source.named.version for source, _ in parts)
    is_printed = all(source.named.is_printed for source, _ in parts)
    return NamedPdf(name, pdf, is_printed, least_version=version)


def _add_pages(pdf: pikepdf.Pdf, source: Source, indexes: Sequence[int], start: int) -> None:
    copied = pdf.add_pages_from(source.pdf, indexes, outlines="ignore")
    if source.pdf.acroform.exists and source.pdf.acroform.needs_appearances and pdf.acroform.exists:
        pdf.acroform.needs_appearances = True
    lost = set(copied.dropped_dests)
    for page in islice(pdf.pages, start, None):
        for annotation in _annotations(page):
            _disarm_if_dead(annotation, lost)


def _annotations(page: pikepdf.Page) -> list[pikepdf.Dictionary]:
    return [each for each in items(page.obj.get("/Annots")) if isinstance(each, pikepdf.Dictionary)]


def _actions(annotation: pikepdf.Dictionary) -> list[pikepdf.Dictionary]:
    """What a click or another event does, and what follows on that."""
    events = annotation.get("/AA")
    found = [
        annotation.get("/A"),
        *(events.values() if isinstance(events, pikepdf.Dictionary) else ()),
    ]
    for action in islice(found, _MAX_LINKED):
        if (following := member(action, "/Next")) is not None:
            found += items(following)[:_MAX_LINKED] or [following]
    return [each for each in found if isinstance(each, pikepdf.Dictionary)]


def _by_name(field: pikepdf.Object) -> pikepdf.Object:
    """An action may name a field in place of referring to it."""
    node, names = field, list[str]()
    for _ in range(_MAX_LINKED):
        if (name := member(node, "/T")) is not None:
            names.insert(0, str(name))
        node = member(node, "/Parent")
    is_field = bool(names) and (inherited(field, "/FT") is not None or "/Kids" in field)
    return pikepdf.String(".".join(names)) if is_field else field


def _disarm_if_dead(link: pikepdf.Dictionary, lost: set[str]) -> None:
    """A link to a page that was left out would lead to the first, or into another part."""
    action = link.get("/A")
    goes_to = isinstance(action, pikepdf.Dictionary) and action.get("/S") == "/GoTo"
    key, target = ("/A", link.A.get("/D")) if goes_to else ("/Dest", link.get("/Dest"))
    if isinstance(target, pikepdf.Array):
        is_dead = len(target) == 0 or target[0] is None
    else:
        is_dead = target is not None and str(target) in lost
    if is_dead:
        del link[key]


def _prune_fields(pdf: pikepdf.Pdf) -> None:
    """A field brings its whole family along, with the values of pages that were left out."""
    if not pdf.acroform.exists:
        return
    shown = {annotation.objgen for page in pdf.pages for annotation in _annotations(page)}

    def is_shown(field: pikepdf.Object) -> bool:
        if "/Kids" in field:
            field.Kids = pikepdf.Array(kid for kid in field.Kids.as_list() if is_shown(kid))
        return field.objgen in shown or len(field.get("/Kids", [])) > 0

    form = pdf.Root.AcroForm
    form.Fields = pikepdf.Array(field for field in form.Fields.as_list() if is_shown(field))
    pdf.acroform.invalidate_cache()


def _copy_settings(pdf: pikepdf.Pdf, main: pikepdf.Pdf) -> None:
    for key in _SETTINGS:
        if key in main.Root:
            pdf.Root[key] = pdf.copy_foreign(main.make_indirect(pikepdf.Array([main.Root[key]])))[0]
    if isinstance(information := main.trailer.get("/Info"), pikepdf.Dictionary):
        pdf.trailer.Info = pdf.copy_foreign(main.make_indirect(information))
