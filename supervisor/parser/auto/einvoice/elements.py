"""XML's elements, found by their names without prefixes, and the values that they hold."""

import codecs
import datetime
import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from charset_normalizer.utils import any_specified_encoding
from lxml import etree

from ...model import Cited, XmlCite
from ...refusal import Refusal, over_limit, quote, unsupported
from ..decoding import decode
from ..numbers import MAX_DIGITS

VERSIONS = {"lxml": etree.__version__}
MOST_DECIMALS = 10
LONGEST_TEXT = 2000
DECLARATION_WITHIN = 200
# The first is used for what is not Unicode and declares none of the others.
CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "cp437", "cp850", "latin_1"),
    *(f"iso8859_{part}" for part in (2, 4, 5, 7, 9, 13, 15, 16)),
)

_NUMBER = re.compile(r"[-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d\d?)?", re.ASCII)
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_UNMARKED_UTF_16 = {b"<\0": codecs.BOM_UTF16_LE, b"\0<": codecs.BOM_UTF16_BE}
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)", re.ASCII)


class Element:
    """A path is names with `/` between them. At each step, `A|B` is either name and `*` is any."""

    def __init__(self, node: etree._Element, path: str) -> None:
        self._node, self.path = node, path
        namespace, _, self.name = str(node.tag).rpartition("}")
        self.namespace = namespace.removeprefix("{")

    def all(self, path: str) -> list["Element"]:
        found = [self]
        for step in path.split("/"):
            found = [child for parent in found for child in parent._named(step)]
        return found

    def first(self, *paths: str) -> "Element | None":
        """The first that is not empty, from the first of the paths that has one."""
        found = (each for path in paths for each in self.all(path))
        return next((each for each in found if each.content or len(each._node)), None)

    def part(self, path: str) -> "Element":
        """As `first`, but one that is absent is there and empty."""
        return self.first(path) or Element(etree.Element("absent"), self.path)

    def attribute(self, name: str) -> str:
        return self._node.get(name, "").strip()

    @property
    def content(self) -> str:
        return " ".join((self._node.text or "").strip()[:LONGEST_TEXT].split())

    @property
    def cite(self) -> XmlCite:
        return XmlCite(0, 0, self.path)

    def text(self, *paths: str) -> str | None:
        found = self.first(*paths)
        return found.content or None if found else None

    def texts(self, *paths: str) -> list[str]:
        return [each.value for each in self.cited_texts(*paths)]

    def cited_texts(self, *paths: str) -> list[Cited[str]]:
        found = (each for path in paths for each in self.all(path))
        return [each.as_text() for each in found if each.content]

    def cited_text(self, *paths: str) -> Cited[str] | None:
        return next(iter(self.cited_texts(*paths)), None)

    def number(self, *paths: str) -> Decimal | None:
        found = self.first(*paths)
        return found.as_number().value if found else None

    def cited_number(self, *paths: str) -> Cited[Decimal] | None:
        found = self.first(*paths)
        return found.as_number() if found else None

    def as_text(self) -> Cited[str]:
        return Cited(self.content, self.cite)

    def as_number(self) -> Cited[Decimal]:
        """Without the zeros that pad it. Some programs write a float's whole noise, which goes."""
        if not _NUMBER.fullmatch(self.content):
            raise self._refusal("is not a number as XML writes one, such as 1234.50")
        number = Decimal(self.content)
        if number and number.adjusted() >= MAX_DIGITS:
            raise self._refusal(f"has more than {MAX_DIGITS} digits")
        return Cited(Decimal(f"{round(number, MOST_DECIMALS).normalize() + 0:f}"), self.cite)

    def date(self, *paths: str) -> Cited[datetime.date] | None:
        found = self.first(*paths)
        if found and (match := _DATE.match(found.content)):
            with suppress(ValueError):
                year, month, day = map(int, match.groups())
                return Cited(datetime.date(year, month, day), found.cite)
        return None

    def _named(self, step: str) -> list["Element"]:
        children = self._children
        names = children if step == "*" else step.split("|")
        return [
            Element(node, f"{self.path}/{name}" + (f"[{at}]" if len(children[name]) > 1 else ""))
            for name in names
            for at, node in enumerate(children.get(name, ()), 1)
        ]

    @cached_property
    def _children(self) -> dict[str, list[etree._Element]]:
        by_name = defaultdict(list)
        for node in self._node.iterchildren(etree.Element):
            by_name[str(node.tag).rpartition("}")[2]].append(node)
        return by_name

    def _refusal(self, complaint: str) -> Refusal:
        message = (
            f"In the invoice's XML, {quote(self.content)} at {self.path} {complaint}. Ask the "
            "supplier to correct it."
        )
        return unsupported("invalid_xml_number", message, path=self.path)


def parse(data: bytes) -> Element:
    """The root. No entity is replaced and no DTD is loaded."""
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(_as_text(data).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise _unparsed(error) from None
    dtd = root.getroottree().docinfo.internalDTD
    if (dtd is not None and dtd.entities()) or any(True for _ in root.iter(etree.Entity)):
        raise _uses_entities()
    return Element(root, f"/{str(root.tag).rpartition('}')[2]}")


def warm_up() -> None:
    """Load the encodings, for a process that will open no file."""
    for code_page in CODE_PAGES:
        decode(b"<a>\xe9\xe9</a>", code_page)


def _as_text(data: bytes) -> str:
    """Without its declaration, which often names the wrong encoding or follows an empty line."""
    data = _UNMARKED_UTF_16.get(data[:2], b"") + data
    declared = any_specified_encoding(data, search_zone=DECLARATION_WITHIN)
    text = decode(data, declared if declared in CODE_PAGES else CODE_PAGES[0])
    if text is None:
        message = "The invoice's XML is in no known encoding. Ask the supplier for it in UTF-8."
        raise unsupported("malformed_xml", message)
    return _DECLARATION.sub("", text).rstrip("\0\x1a")


def _unparsed(error: etree.XMLSyntaxError) -> Refusal:
    if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
        raise MemoryError
    if "amplification" in error.msg or error.code == etree.ErrorTypes.ERR_ENTITY_LOOP:
        return _uses_entities()
    if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
        message = "The invoice's XML is nested far deeper than any invoice is. Ask for a new copy."
        return over_limit("xml_too_deep", message)
    return unsupported(
        "malformed_xml",
        f"The invoice's XML is damaged at line {error.lineno}: {quote(error.msg)}. Download it "
        "again, or ask the supplier for a new copy.",
    )


def _uses_entities() -> Refusal:
    return unsupported(
        "xml_entities",
        "The invoice's XML uses entities, which could bring in other files or swell without end. "
        "Tympan never resolves one, and an invoice needs none. Ask the supplier for a plain copy.",
    )
