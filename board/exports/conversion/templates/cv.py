"""JSON Resume, old and new, as the sections and entries that the CV prints."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any

from babel import Locale
from babel.dates import format_date
from pydantic import (
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from ....validation import validate
from .fields import CamelPart, Json, Paragraphs, Phrase, Phrases, Picture, Text
from .formats import locale_of

# Common in real files but not in the schema, so no shape of theirs is a mistake.
UNOFFICIAL_TEXT = {"organisation", "employer", "school", "role", "degree", "thesis", "email"}
UNOFFICIAL_LISTS = {"author", "authors", "technologies"}


def _either(*names: str, default: object = "") -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


def _is_odd(name: str, value: object) -> bool:
    if name in UNOFFICIAL_LISTS and isinstance(value, list):
        return not all(isinstance(item, str) for item in value)
    return name in UNOFFICIAL_TEXT | UNOFFICIAL_LISTS and not isinstance(value, str)


class Location(CamelPart):
    address: Text = ""
    postal_code: Text = ""
    city: Text = ""
    region: Text = ""
    country_code: Text = _either("countryCode", "country")


class Profile(CamelPart):
    network: Text = ""
    username: Text = ""
    url: Text = _either("url", "website")


class Basics(CamelPart):
    name: Text = ""
    label: Phrase = ""
    image: Picture = _either("image", "picture")
    email: Text = ""
    phone: Text = ""
    url: Text = _either("url", "website")
    summary: Paragraphs = ()
    location: Location = Location()
    profiles: tuple[Profile, ...] = ()

    @field_validator("location", mode="before")
    @classmethod
    def _one_line(cls, location: object) -> object:
        return {"address": location} if isinstance(location, str) else location


class Entry(CamelPart):
    """What any section's entries may have. People move fields between sections freely."""

    name: Phrase = _either("name", "title")
    organization: Phrase = _either(
        "company", "organization", "organisation", "employer", "institution", "school",
        "awarder", "issuer", "publisher", "entity",
    )  # fmt: skip
    position: Phrase = _either("position", "role")
    roles: Phrases = ()
    type: Phrase = ""
    study_type: Phrase = _either("studyType", "degree")
    area: Phrase = ""
    score: Phrase = _either("score", "gpa")
    thesis: Phrase = ""
    author: Phrases = _either("author", "authors", default=())
    location: Phrase = ""
    start_date: Text = ""
    end_date: Text = ""
    date: Text = _either("date", "releaseDate")
    url: Text = _either("url", "website")
    email: Text = ""
    description: Paragraphs = ()
    summary: Paragraphs = _either("summary", "reference", default=())
    highlights: Paragraphs = ()
    courses: Phrases = ()
    keywords: Phrases = _either("keywords", "technologies", default=())

    @model_validator(mode="before")
    @classmethod
    def _without_odd_extras(cls, entry: object) -> object:
        if isinstance(entry, dict):
            return {name: value for name, value in entry.items() if not _is_odd(name, value)}
        return entry

    @field_validator("location", mode="before")
    @classmethod
    def _one_line(cls, location: object) -> object:
        if isinstance(location, dict):
            return ", ".join(part for part in location.values() if part and isinstance(part, str))
        return location


class Work(Entry):
    name: Phrase = ""
    position: Phrase = _either("position", "role", "title")


class Topic(CamelPart):
    """A skill, a language or an interest."""

    name: Phrase = _either("name", "language")
    level: Phrase = _either("fluency", "level")
    keywords: Phrases = ()

    @model_validator(mode="before")
    @classmethod
    def _only_a_name(cls, topic: object) -> object:
        return {"name": topic} if isinstance(topic, str) else topic


def _texts_in(value: object) -> list[str]:
    """For the members that only steer the printing, no shape of which is a mistake."""
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


Language = Annotated[Text, BeforeValidator(lambda value: next(iter(_texts_in(value)), ""))]


class Meta(CamelPart):
    language: Language = _either("language", "lang", "locale")
    extra_sections: Annotated[tuple[str, ...], BeforeValidator(_texts_in)] = ()


class Resume(CamelPart):
    """The sections are printed in this order."""

    model_config = ConfigDict(extra="allow")

    basics: Basics = Basics()
    work: tuple[Work, ...] = ()
    education: tuple[Entry, ...] = ()
    skills: tuple[Topic, ...] = ()
    projects: tuple[Entry, ...] = ()
    volunteer: tuple[Work, ...] = ()
    awards: tuple[Entry, ...] = ()
    certificates: tuple[Entry, ...] = _either("certificates", "certifications", default=())
    publications: tuple[Entry, ...] = ()
    languages: tuple[Topic, ...] = ()
    interests: tuple[Topic, ...] = ()
    references: tuple[Entry, ...] = ()
    meta: Meta = Meta()
    language: Language = ""


class _Request(CamelPart):
    data: Resume


def view(data: Json) -> Json:
    resume = validate(_Request, {"data": data}).data
    locale = locale_of(resume.meta.language or resume.language)
    sections = {
        name: [_dated(entry, locale) for entry in entries if any(dict(entry).values())]
        for name, entries in _sections(resume)
    }
    place = _place(resume.basics.location, locale)
    return {
        "basics": resume.basics,
        "place": place,
        "sections": sections,
        "locale": locale,
        "may_have_markup": "<" in str(data),
    }


def _sections(resume: Resume) -> Iterator[tuple[str, Sequence[Entry | Topic]]]:
    """Those of the schema, then any other list that has a dated entry or is asked for."""
    asked_for = {"certifications", *resume.meta.extra_sections}
    for name, value in resume:
        if isinstance(value, tuple):
            yield name, value
        elif isinstance(value, list):
            entries = list(map(_own_entry, value))
            if name in asked_for or any(entry.date or entry.start_date for entry in entries):
                yield name, entries


def _own_entry(given: object) -> Entry:
    """No schema says what such an entry holds, so a member that cannot be printed is left out."""
    members = dict(given) if isinstance(given, dict) else {"name": given}
    while True:
        try:
            return Entry.model_validate(members)
        except ValidationError as error:
            for name in {fault["loc"][0] for fault in error.errors()}:
                del members[name]


def _dated(entry: Entry | Topic, locale: Locale) -> Json:
    return {
        name: _month(value, locale) if name.endswith("date") else value for name, value in entry
    }


def _month(text: str, locale: Locale) -> str:
    """An ISO date as its month and year. Whatever else people write is printed as it stands."""
    if found := re.fullmatch(r"([0-9]{4})-([0-9]{2})(?:-([0-9]{2})(?:T[0-9:.+Z-]+)?)?", text):
        with suppress(ValueError):
            day = datetime.date(*map(int, found.groups("1")))
            return format_date(day, "MMM y", locale)
    return text


def _place(location: Location, locale: Locale) -> str:
    town = f"{location.postal_code} {location.city}".strip()
    country = locale.territories.get(location.country_code.upper(), location.country_code)
    parts = (location.address, town, location.region, country)
    return ", ".join(dict.fromkeys(filter(None, parts)))
