"""What PDF/UA asks of the document as a whole: a title, a language, and a few settings."""

from collections.abc import Mapping
from itertools import islice

import pikepdf
from pikepdf import Dictionary, Object, Stream

from ...file_names import stem_of
from .. import metadata
from ..batch import NamedPdf
from ..page_content import listed
from ..tag_holders import member
from ..tag_roles import HEADINGS
from ..tag_tree import Element, Mark, text_in
from .annotations import words_of
from .findings import Findings
from .languages import UNDETERMINED, guess_language, is_language

_MAX_TITLE = 200
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 2000, 20_000
_DYNAMIC_FORM = (
    "It is a dynamic XFA form, whose pages are only a stand-in. Print it to a PDF first."
)


def title_for(named: NamedPdf, top: Element, texts: Mapping[Mark, str]) -> str:
    """Its own, else its first heading, else the name of its file."""
    if title := (metadata.title_of(named.pdf) or "").strip():
        return title
    headings = (it for it in top.nodes() if isinstance(it, Element) and it.role in HEADINGS)
    heading = next(filter(None, (words_of(each, texts) for each in headings)), "")
    return heading[:_MAX_TITLE] or stem_of(named.name).strip() or "Document"


def set_language(
    named: NamedPdf, top: Element, texts: Mapping[Mark, str], findings: Findings
) -> None:
    """The catalog's counts. Chromium gives the top element its own if the page states none."""
    language = str(metadata.read(named.pdf).get("language", "")).replace("_", "-")
    if not (is_language(language) or language == UNDETERMINED):
        language = top.text("/Lang")
    if not is_language(language):
        sample = " ".join(islice(texts.values(), _SAMPLE_TEXTS))[:_SAMPLE_CHARACTERS]
        language = guess_language(sample)
        outcome = f"so {language} was guessed from its words"
        if language == UNDETERMINED:
            outcome = "so it is marked as undetermined"
        remedy = "Set language with the step metadata."
        if named.is_printed:
            remedy = "Give <html lang=…>, lang in Markdown's front matter, or the option locale."
        message = f"The document does not state its language, {outcome}. {remedy}"
        findings.assume(message, code="language_assumed")
    named.pdf.Root.Lang = language
    if "/Lang" in top.obj:
        del top.obj["/Lang"]


def mend_settings(pdf: pikepdf.Pdf, findings: Findings) -> None:
    root = pdf.Root
    root.MarkInfo = Dictionary(Marked=True)
    preferences = dict(member(root, "/ViewerPreferences").items())
    root.ViewerPreferences = Dictionary(preferences | {"/DisplayDocTitle": True})
    layers = member(root, "/OCProperties")
    for number, choice in enumerate([layers.get("/D"), *listed(layers.get("/Configs"))]):
        if isinstance(choice, Dictionary):
            choice.Name = text_in(choice, "/Name") or f"Layers {number + 1}"
            if "/AS" in choice:
                del choice["/AS"]
    form = listed(member(root, "/AcroForm").get("/XFA"))
    if any(isinstance(it, Stream) and b"dynamicRender>required" in it.read_bytes() for it in form):
        findings.refuse(_DYNAMIC_FORM)
    for file in _embedded_files(pdf):
        name = text_in(file, "/UF") or text_in(file, "/F") or "attachment"
        for key in ("/F", "/UF"):
            if not text_in(file, key):
                file[key] = name


def _embedded_files(pdf: pikepdf.Pdf) -> list[Object]:
    files = [file.obj for file in pdf.attachments.values()] + listed(pdf.Root.get("/AF"))
    for page in pdf.pages:
        annotations = (it for it in listed(page.obj.get("/Annots")) if isinstance(it, Dictionary))
        files += [member(annotation, "/FS") for annotation in annotations]
    return [file for file in files if isinstance(file, Dictionary) and "/EF" in file]
