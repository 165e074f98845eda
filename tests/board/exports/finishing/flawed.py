"""PDFs that each break one rule of PDF/A, as other programs write them."""

import io
from functools import cache

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from pikepdf import Array, Name, Object, String
from PIL import Image, ImageChops, ImageCms

from tests import samples
from tests.board.exports.finishing.drawings import file_of
from tests.pdfs import picture_of
from tympan.board.exports.finishing.pdfa.profiles import standard_profile

SQUARE = b"1 0 0 rg 20 20 60 60 re f "
HELLO = b"BT /F 20 Tf 1 Tc 20 150 Td (Hello all) Tj ( more) Tj ET "
PICTURE = b"q 100 0 0 100 100 20 cm /X Do Q "
FORM = "/Type /XObject /Subtype /Form /BBox [0 0 300 200]"
HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
TINT = "<< /FunctionType 2 /Domain [0 1] /N 1 /C0 [1 1 1] /C1 [%s] >>"


class Draft:
    """One page. Dictionaries are given in the notation of PDF."""

    def __init__(self, content=SQUARE, resources="", page="", catalog=""):
        self.pdf = pikepdf.new()
        self.page = self.pdf.add_blank_page(page_size=(300, 200)).obj
        self.page.Contents = self.pdf.make_stream(content)
        self.page.Resources = parsed(resources)
        self.page.update(parsed(page))
        self.pdf.Root.update(parsed(catalog))

    def stream(self, content, members=""):
        return self.pdf.make_stream(content, parsed(members))

    def having(self, category, name, thing):
        self.page.Resources[category] = pikepdf.Dictionary({name: self.pdf.make_indirect(thing)})
        return self

    def with_form(self, content, members=""):
        return self.having("/XObject", "/X", self.stream(content, f"{FORM} {members}"))

    def with_picture(self, members="", content=None, alphas=None):
        sides = "/Type /XObject /Subtype /Image /Width 2 /Height 2 /BitsPerComponent 8"
        picture = self.stream(content or b"\0\0\xff" * 4, f"{sides} /ColorSpace /DeviceRGB")
        picture.stream_dict.update(parsed(members))
        if alphas:
            picture.SMask = self.stream(alphas, f"{sides} /ColorSpace /DeviceGray")
        return self.having("/XObject", "/X", picture)

    def with_profile(self, profile, components=3):
        space = Array([Name.ICCBased, self.stream(profile, f"/N {components}")])
        return self.having("/ColorSpace", "/C", space)

    def with_annotation(self, members, look=None, form=None):
        annotation = self.pdf.make_indirect(parsed(f"/Type /Annot /Rect [100 20 200 50] {members}"))
        if look is not None:
            stream = self.stream(look, FORM)
            annotation.AP = pikepdf.Dictionary(N=stream, D=stream)
        self.page.Annots = Array([annotation])
        if form is not None:
            self.pdf.Root.AcroForm = parsed(form)
            self.pdf.Root.AcroForm.Fields = Array([annotation])
            self.pdf.Root.AcroForm.DR = self.page.Resources
        return self

    def with_font(self, members="/Encoding /WinAnsiEncoding", flags=32, width=None):
        program = TTFont(samples.FONT)
        advances = program["hmtx"].metrics
        widths = [
            width or advances[program.getBestCmap()[code]][0] * 1000 / 2048
            for code in range(32, 127)
        ]
        font = parsed(f"/Type /Font /Subtype /TrueType /FirstChar 32 /LastChar 126 {members}")
        font.Widths = widths
        return self._with_program(font, font, "/FontFile2", samples.FONT.read_bytes(), flags)

    def with_cid_font(self, members="", character_map=None, program=None):
        kind = "/CIDFontType0" if program else "/CIDFontType2"
        characters = "<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>"
        part = parsed(f"/Type /Font /Subtype {kind} /CIDSystemInfo {characters} {members}")
        font = parsed("/Type /Font /Subtype /Type0 /Encoding /Identity-H")
        font.DescendantFonts = [part := self.pdf.make_indirect(part)]
        if character_map:
            font.Encoding = self.stream(character_map, "/Type /CMap /CMapName /Own")
        key = "/FontFile3" if program else "/FontFile2"
        self._with_program(font, part, key, program or samples.FONT.read_bytes(), 4)
        part.FontDescriptor.CIDSet = self.stream(b"\x80")
        return self

    def with_type_1(self, program):
        members = (
            "/Subtype /Type1 /FirstChar 65 /LastChar 70 /Widths [500] /Encoding /WinAnsiEncoding"
        )
        font = parsed(f"/Type /Font {members}")
        self._with_program(font, font, "/FontFile3", program, 32)
        font.FontDescriptor.CharSet = String("/Z")
        return self

    def with_type_3(self):
        font = parsed(
            "/Type /Font /Subtype /Type3 /FontBBox [0 0 10 10] /FontMatrix [.1 0 0 .1 0 0]"
            " /FirstChar 65 /LastChar 66 /Widths [12 7] /Encoding << /Differences [65 /A /B] >>"
        )
        font.CharProcs = {"/A": self.stream(b"10 0 d0 0 0 0 1 k 0 0 8 8 re f")}
        return self.having("/Font", "/F", font)

    def _with_program(self, font, part, key, program, flags):
        descriptor = parsed(
            f"/Type /FontDescriptor /Flags {flags} /FontBBox [0 -200 1000 900] /ItalicAngle 0"
            " /Ascent 900 /Descent -200 /CapHeight 700 /StemV 80"
        )
        descriptor[key] = self.stream(program, "/Subtype /OpenType" if key == "/FontFile3" else "")
        descriptor.FontName = font.BaseFont = part.BaseFont = Object.parse(b"/ABCDEF+V#e9ra")
        part.FontDescriptor = self.pdf.make_indirect(descriptor)
        return self.having("/Font", "/F", font)

    def with_layer(self, view):
        layer = self.pdf.make_indirect(parsed("/Type /OCG /Name (Notes)"))
        layers = pikepdf.Dictionary(OCGs=[layer], D={"/Order": [], view: [layer]})
        self.pdf.Root.OCProperties = layers
        return self.having("/Properties", "/L", layer)

    def with_attachment(self):
        file = parsed("/Type /Filespec /F (notes.txt)")
        file.EF = {"/F": self.stream(b"notes", "/Type /EmbeddedFile")}
        self.pdf.Root.Names = {"/EmbeddedFiles": {"/Names": [String("notes.txt"), file]}}
        return self

    def with_intent(self, profile, components):
        intent = parsed("/Type /OutputIntent /S /GTS_PDFX /OutputConditionIdentifier (Press)")
        intent.DestOutputProfile = self.stream(profile, f"/N {components}")
        self.pdf.Root.OutputIntents = [intent]
        return self

    def with_metadata(self, properties, information=""):
        self.pdf.Root.Metadata = self.stream(packet(properties), "/Type /Metadata /Subtype /XML")
        self.pdf.docinfo.update(parsed(information))
        return self

    def __bytes__(self):
        self.pdf.save(file := io.BytesIO(), fix_metadata_version=False, compress_streams=False)
        return file.getvalue()


def parsed(members):
    return Object.parse(f"<< {members} >>".encode())


def packet(properties):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description rdf:about="uuid:1" xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:mm="http://ns.adobe.com/xap/1.0/mm/"
      xmlns:id="http://www.aiim.org/pdfa/ns/id/" xmlns:ua="http://www.aiim.org/pdfua/ns/id/"
      xmlns:px="http://www.npes.org/pdfx/ns/id/" xmlns:own="urn:example:own#"
      own:Shelf="7">{properties}</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


@cache
def open_type():
    """Its one letter is a square."""
    builder, outlines = FontBuilder(1000, isTTF=False), {}
    for name in (".notdef", "A"):
        pen = T2CharStringPen(700, None)
        if name == "A":
            pen.moveTo((0, 0))
            for corner in ((0, 600), (600, 600), (600, 0)):
                pen.lineTo(corner)
            pen.closePath()
        outlines[name] = pen.getCharString()
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({65: "A"})
    builder.setupCFF("Square", {}, outlines, {})
    builder.setupHorizontalMetrics(dict.fromkeys(outlines, (700, 0)))
    builder.setupHorizontalHeader()
    builder.setupPost()
    builder.save(file := io.BytesIO())
    return file.getvalue()


def version_4_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def press_profile():
    profile = standard_profile(4)
    return profile[:12] + b"prtr" + profile[16:]


def lzw(content):
    """Each byte as its own code, between the codes for the start and the end."""
    bits = "".join(f"{code:09b}" for code in (256, *content, 257))
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def jpeg_2000():
    return file_of(Image.new("RGB", (2, 2), "blue"), "JPEG2000")


def state(parameters, content=SQUARE):
    return Draft(b"/G gs " + content, f"/ExtGState << /G << {parameters} >> >>")


def text(operators):
    return Draft(b"BT /F 20 Tf 20 150 Td " + operators + b" ET")


OWN_MAP = b"""/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Own def
1 begincodespacerange <00> <FF> endcodespacerange 1 begincidrange <20> <7E> 3 endcidrange
endcmap CMapName currentdict /CMap defineresource pop end end"""
SCRIPT = "<< /S /JavaScript /JS (app.alert(1)) >>"
LAYERED = b"/OC /L BDC " + SQUARE + b"EMC"
LONG = "n" * 200
FIELD = "/Subtype /Widget /T (name) /F 4"
GROUP = "/Group << /S /Transparency /CS /DeviceRGB >>"
SHADING = (
    f"<< /ShadingType 2 /ColorSpace /DeviceRGB /Coords [0 0 300 0] /Function {TINT % '0 0 1'} >>"
)

# Each can be made a PDF/A of every level, and then looks the same.
REPAIRABLE = {
    "blank": lambda: Draft(b""),
    "unknown operators": lambda: Draft(b"Q BX 1 odd EX /Odd ri /Gone gs /Gone Do " + SQUARE),
    "large numbers": lambda: Draft(
        b"0 0 1 rg 20 20 40000.5 99 re f", page="/Far [50000.5 99999999999]"
    ),
    "tiny number": lambda: Draft(b"0." + b"0" * 40 + b"1 w " + SQUARE),
    "odd hexadecimal": lambda: text(b"<48656C6C6F2> Tj").with_font(),
    "long names": lambda: Draft(f"/{LONG} gs 9 9 99 99 re S".encode()).having(
        "/ExtGState", f"/{LONG}", parsed("/LW 9")
    ),
    "inherited resources": lambda: Draft(b"/X Do").with_font().with_form(HELLO),
    "idle group": lambda: Draft(b"/X Do", page=GROUP).with_form(SQUARE, GROUP),
    "idle opacity": lambda: state("/CA .5"),
    "unseen shapes": lambda: state("/ca 0", SQUARE + b"9 9 99 99 re B " + HELLO).with_font(),
    "printer settings": lambda: state(
        "/TR /Identity /HT << /HalftoneType 6 >> /RI /Odd /BM [/Normal]"
    ),
    "opaque mask": lambda: Draft(PICTURE).with_picture("/Intent /Odd", alphas=b"\xff" * 4),
    "cut-out mask": lambda: Draft(PICTURE).with_picture(alphas=b"\xff\xff\0\0"),
    "undrawn mask": lambda: Draft().with_picture(alphas=b"\x80" * 4),
    "smoothed picture": lambda: Draft(PICTURE).with_picture("/Interpolate true /OPI << >>"),
    "LZW": lambda: Draft(PICTURE).with_picture("/Filter /LZWDecode", lzw(b"\0\xff\0" * 4)),
    "version 4 profile": lambda: Draft(b"/C cs .2 .5 .7 scn 9 9 99 99 re f").with_profile(
        version_4_profile()
    ),
    "broken profile": lambda: Draft(b"/C cs .2 .5 .7 scn 9 9 99 99 re f").with_profile(b"junk"),
    "CMYK": lambda: Draft(b"0 1 1 0 k 9 9 99 99 re f /X Do").with_form(b"1 0 0 0 K 5 5 20 20 re S"),
    "CMYK group": lambda: Draft(page="/Group << /S /Transparency /CS /DeviceCMYK >>"),
    "inline CMYK": lambda: Draft(b"9 0 0 9 9 9 cm BI /W 1 /H 1 /CS /CMYK /BPC 8 ID \0\0\0\0 EI"),
    "for a press": lambda: Draft(b"/S sh " + SQUARE, f"/Shading << /S {SHADING} >>").with_intent(
        press_profile(), 4
    ),
    "unused font": lambda: Draft(b"BT /F 9 Tf () Tj ET " + SQUARE, f"/Font << /F {HELVETICA} >>"),
    "unseen text": lambda: Draft(b"3 Tr " + HELLO, f"/Font << /F {HELVETICA} >>"),
    "wrong widths": lambda: Draft(HELLO).with_font(width=900),
    "wrong widths in lines": lambda: text(b"25 TL (one) ' 3 2 (t wo) \"").with_font(width=700),
    "no encoding": lambda: Draft(HELLO).with_font("", flags=4),
    "symbols with an encoding": lambda: Draft(HELLO).with_font(flags=4),
    "renamed glyphs": lambda: Draft(HELLO).with_font("/Encoding << /Differences [72 /Z] >>"),
    "CID widths": lambda: text(b"[<002B0048> -200 <004F>] TJ").with_cid_font("/W [43 72 800]"),
    "own character map": lambda: Draft(HELLO).with_cid_font(character_map=OWN_MAP),
    "OpenType by CID": lambda: text(b"<000100000001> Tj").with_cid_font(program=open_type()),
    "OpenType by name": lambda: text(b"(AA) Tj").with_type_1(open_type()),
    "Type 3": lambda: text(b"(ABA) Tj").with_type_3(),
    "scripts": lambda: Draft(
        page=f"/AA << /O {SCRIPT} >>",
        catalog=f"/OpenAction {SCRIPT} /Names << /JavaScript << /Names [(a) {SCRIPT}] >> >>",
    ).with_annotation(f"/Subtype /Link /Border [0 0 0] /A << /S /URI /URI (a) /Next {SCRIPT} >>"),
    "hidden comment": lambda: Draft().with_annotation("/Subtype /Square /F 2", SQUARE),
    "comment": lambda: Draft().with_annotation("/Subtype /Stamp", SQUARE),
    "bare comment": lambda: Draft().with_annotation("/Subtype /Square /IC [0 0 1] /Border [0 0 0]"),
    "button": lambda: Draft().with_annotation(
        f"{FIELD} /FT /Btn /Ff 65536 /A {SCRIPT}", SQUARE, form="/XFA (x)"
    ),
    "hidden field": lambda: Draft().with_annotation(
        "/Subtype /Widget /T (a) /F 2 /FT /Tx /V (kept)", SQUARE, form=""
    ),
    "signature": lambda: Draft().with_annotation(
        f"{FIELD} /FT /Sig /V << /ByteRange [0 1 2 3] /Contents <00> >>", SQUARE, form=""
    ),
    "layer": lambda: Draft(LAYERED).with_layer("/ON"),
    "odd metadata": lambda: Draft().with_metadata(
        "<dc:title>Plain</dc:title><xap:CreateDate>2020-01-02</xap:CreateDate><xap:Odd>1</xap:Odd>"
        "<dc:creator><rdf:Seq><rdf:li>A</rdf:li><rdf:li>B</rdf:li></rdf:Seq></dc:creator>"
        "<dc:description><rdf:Alt><rdf:li xml:lang='de'>Gut</rdf:li></rdf:Alt></dc:description>"
        "<own:Boxes><rdf:Bag><rdf:li>1</rdf:li></rdf:Bag></own:Boxes><Lone xmlns='urn:a'>1</Lone>"
        "<mm:History><rdf:Seq><rdf:li rdf:parseType='Resource'/></rdf:Seq></mm:History>",
        r"/Keywords ( a\r\nb\000 ) /Creator ( ) /Producer /Named /ModDate (soon) /Odd#20key (1)",
    ),
    "broken metadata": lambda: Draft().with_metadata("<unclosed>", "/Title (Kept)"),
}
# These are repaired from 2b on. The words are those of the refusal under 1b.
NOT_IN_1B = {
    "opacity": (lambda: state("/ca .5"), "On page 1, something is drawn with transparency"),
    "blending": (lambda: state("/BM /Multiply"), "transparency"),
    "opacity in a form": (lambda: state("/ca .5", b"/X Do").with_form(SQUARE), "transparency"),
    "soft mask": (lambda: Draft(PICTURE).with_picture(alphas=b"\x80" * 4), "partly transparent"),
    "16 bits": (lambda: Draft(PICTURE).with_picture("/BitsPerComponent 16", bytes(24)), "16 bits"),
    "JPEG 2000": (lambda: Draft(PICTURE).with_picture("/Filter /JPXDecode", jpeg_2000()), "2000"),
    "hidden layer": (lambda: Draft(LAYERED).with_layer("/OFF"), "layers"),
    "long list": (lambda: Draft(page=f"/List [{'0 ' * 9000}]"), "8,191 entries"),
    "polygon": (lambda: Draft().with_annotation("/Subtype /Polygon", SQUARE), "kind Polygon"),
}
# No repair can make these a PDF/A-2b.
HOPELESS = {
    "font": (
        lambda: Draft(HELLO, f"/Font << /F {HELVETICA} >>"),
        "On page 1, the font Helvetica is not embedded.",
    ),
    "font of a field": (
        lambda: Draft().with_annotation(f"{FIELD} /FT /Tx /V (a) /DA (/Helv 9 Tf)", form=""),
        "the font Helvetica is not embedded",
    ),
    "no font": (lambda: Draft(HELLO), "some text has no font"),
    "damaged font": (lambda: text(b"(A) Tj").with_type_1(b"junk"), "is damaged"),
    "missing glyph": (lambda: text(b"<0000> Tj").with_cid_font(), "lacks a character"),
    "deep": (lambda: Draft(b"q " * 29 + SQUARE + b"Q " * 29), "nested more than 28"),
    "long text": (lambda: text(b"(%s) Tj" % (b"a" * 40_000)).with_font(), "32,767 bytes"),
    "long page": (lambda: Draft(page="/MediaBox [0 0 300 15000]"), "5,080 mm"),
    "transfer": (lambda: state(f"/TR {TINT % '0 0 0'}"), "transfer function"),
    "overprint": (lambda: state("/op true /OPM 1", b"0 0 0 1 k 9 9 9 9 re f"), "overprinted"),
    "two spot colours": (
        lambda: Draft(
            b"/A cs 9 9 9 9 re f /B cs 9 9 9 9 re f",
            f"/ColorSpace << /A [/Separation /Gold /DeviceRGB {TINT % '1 1 0'}]"
            f" /B [/Separation /Gold /DeviceRGB {TINT % '1 0 0'}] >>",
        ),
        "Gold is defined in two ways",
    ),
    "film": (lambda: Draft().with_annotation("/Subtype /Movie"), "kind Movie"),
    "XFA": (lambda: Draft(catalog="/NeedsRendering true"), "XFA"),
    "attachment": (
        lambda: Draft().with_attachment(),
        "notes.txt is attached, and that needs PDF/A-3b",
    ),
}


def is_same_picture(before, after, page=0):
    """But for the shades at the edge of a glyph."""
    difference = ImageChops.difference(*(picture_of(pdf, page, 1.5) for pdf in (before, after)))
    return max(most for _, most in difference.getextrema()) < 40
