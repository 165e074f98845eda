"""Small PDFs with bookmarks, links, forms and pictures, and ways to see what became of those."""

import io

import pikepdf
import pypdf
from reportlab.pdfgen.canvas import Canvas


def book(letter, count=3, *, form=False):
    """Page N says `letterN`, has a bookmark of that title, and links to the next page."""
    canvas = Canvas(file := io.BytesIO())
    canvas.setTitle(f"Book {letter}")
    for number in range(1, count + 1):
        canvas.drawString(72, 700, f"{letter}{number}")
        canvas.bookmarkPage(f"page{number}")
        canvas.addOutlineEntry(f"{letter}{number}", f"page{number}", level=min(number - 1, 1))
        canvas.linkAbsolute("", f"page{number % count + 1}", (72, 690, 140, 720))
        if form:
            canvas.acroForm.textfield(name=f"field{number}", value=f"value {letter}{number}")
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def edited(content, change, **saving):
    with pikepdf.open(io.BytesIO(content)) as pdf:
        change(pdf)
        pdf.save(file := io.BytesIO(), **saving)
    return file.getvalue()


def with_named_links(content):
    """As Chromium writes them. Every book uses the same names."""

    def change(pdf):
        pdf.Root.Dests = pikepdf.Dictionary()
        for number, page in enumerate(pdf.pages):
            link = page.Annots[0]
            pdf.Root.Dests[f"/to{number}"], link.Dest = link.Dest, pikepdf.Name(f"/to{number}")

    return edited(content, change)


def reader(content):
    return pypdf.PdfReader(io.BytesIO(content))


def texts(content):
    return [page.extract_text().strip() for page in reader(content).pages]


def outline(content):
    """Each bookmark's depth, its title, and the text of the page that it leads to."""
    pdf, pages = reader(content), texts(content)

    def flat(items, depth):
        for item in items:
            if isinstance(item, list):
                yield from flat(item, depth + 1)
            else:
                yield depth, item.title, pages[pdf.get_destination_page_number(item)]

    return list(flat(pdf.outline, 0))


def link_targets(content):
    """For each page, the text of the page that its link leads to, or None."""
    pdf, pages = reader(content), texts(content)
    numbers = {page.indirect_reference.idnum: number for number, page in enumerate(pdf.pages)}

    def target(page):
        place = page["/Annots"][0].get_object().get("/Dest")
        if isinstance(place, str):
            place = pdf.named_destinations[place].dest_array
        return place and pages[numbers[place.get_object()[0].idnum]]

    return [target(page) for page in pdf.pages]


def all_data(content):
    """Everything that the file holds, unpacked, whether or not a page shows it."""
    plain = {"compress_streams": False, "stream_decode_level": pikepdf.StreamDecodeLevel.all}
    return edited(content, lambda _: None, **plain)
