"""The rules for files that are attached to a PDF."""

import re

from pikepdf import Array, Dictionary, Name, Object, Stream, String

from ..page_content import listed, name_text
from .review import Review, dictionary_in

_MEDIA_TYPE = re.compile(r"/[-\w+.]+/[-\w+.]+", re.ASCII)


def check_file(file: Object, review: Review) -> None:
    contents = [each for each in dictionary_in(file, "/EF").values() if isinstance(each, Stream)]
    names = (file.get("/UF"), file.get("/F"), String("attachment"))
    name = next(each for each in names if isinstance(each, String))
    if review.level != "3b":
        # Part 2 allows one that is a PDF/A itself, which Tympan does not check.
        review.fault(f"the file {str(name)[:80]} is attached, and that needs PDF/A-3b")
        return
    for key in ("/F", "/UF"):
        if not isinstance(file.get(key), String):
            review.put(file, key, name)
    if not isinstance(file.get("/AFRelationship"), Name):
        review.put(file, "/AFRelationship", Name.Unspecified)
    for content in contents:
        if not _MEDIA_TYPE.fullmatch(media_type := name_text(content.get("/Subtype"))):
            plain = media_type.partition(";")[0].strip()
            known = plain if _MEDIA_TYPE.fullmatch(plain) else "/application/octet-stream"
            review.put(content, "/Subtype", Name(known))
    review.attached.append(file)


def associate_files(review: Review) -> None:
    """Part 3 wants each attachment listed as belonging to something, such as the document."""
    pdf = review.pdf
    if not review.attached:
        if review.is_part_1:
            review.remove(dictionary_in(pdf.Root, "/Names"), "/EmbeddedFiles")
        return
    files: list[Object] = [
        each for each in listed(pdf.Root.get("/AF")) if isinstance(each, Dictionary)
    ]
    known = {file.objgen for file in files if file.is_indirect}
    for file in review.attached:
        if file.objgen not in known:
            files.append(file if file.is_indirect else pdf.make_indirect(file))
    review.put(pdf.Root, "/AF", Array(files))
