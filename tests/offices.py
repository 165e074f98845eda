"""Makes small office files, each from the least XML that its format allows."""

import base64
import hashlib
import hmac
import io
import struct
import zipfile
import zlib
from xml.sax.saxutils import escape, quoteattr

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tympan.supervisor.office import installation

OOXML = "http://schemas.openxmlformats.org"
RELATION = f"{OOXML}/officeDocument/2006/relationships"
OFFICE_TYPE = "application/vnd.openxmlformats-officedocument"
ODF = "urn:oasis:names:tc:opendocument:xmlns"
ODF_NAMES = " ".join(
    [
        *(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "text", "table", "style")),
        f'xmlns:script="{ODF}:script:1.0" xmlns:draw="{ODF}:drawing:1.0" xmlns:of="{ODF}:of:1.2"',
        f'xmlns:fo="{ODF}:xsl-fo-compatible:1.0" xmlns:svg="{ODF}:svg-compatible:1.0"',
        'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:ooo="http://openoffice.org/2004/office"',
        'xmlns:dom="http://www.w3.org/2001/xml-events" office:version="1.2"',
    ]
)
ODT_TYPE = "application/vnd.oasis.opendocument.text"


def _is_installed():
    try:
        return bool(installation.find())
    except installation.NotInstalled:
        return False


needs_libreoffice = pytest.mark.skipif(not _is_installed(), reason="LibreOffice is not installed")


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def relations(*links):
    """Each link is a kind and a target. Their ids are r1, r2 and so on."""
    each = (
        f'<Relationship Id="r{number}" Type="{RELATION}/{kind}" Target={quoteattr(target)}'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for number, (kind, target) in enumerate(links, 1)
    )
    names = f'xmlns="{OOXML}/package/2006/relationships"'
    return f"<Relationships {names}>{''.join(each)}</Relationships>"


def _package(parts, links):
    """`parts` gives each name its type and its XML. The first is the main one."""
    types = "".join(
        f'<Override PartName="/{name}" ContentType="{OFFICE_TYPE}.{kind}+xml"/>'
        for name, (kind, _) in parts.items()
    )
    folder, main = next(iter(parts)).split("/")
    files = {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types"><Default '
        'Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{types}</Types>",
        "_rels/.rels": relations(("officeDocument", f"{folder}/{main}")),
        f"{folder}/_rels/{main}.rels": relations(*links),
    }
    return zipped(files | {name: xml for name, (_, xml) in parts.items()})


def docx_of(body, links=()):
    names = f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATION}"'
    a4 = '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/></w:sectPr>'
    document = f"<w:document {names}><w:body>{body}{a4}</w:body></w:document>"
    return _package({"word/document.xml": ("wordprocessingml.document.main", document)}, links)


def docx(*pages):
    """An A4 page for each text."""
    new_page = "<w:pPr><w:pageBreakBefore/></w:pPr>"
    return docx_of(
        "".join(
            f"<w:p>{new_page if number else ''}<w:r><w:t>{escape(text)}</w:t></w:r></w:p>"
            for number, text in enumerate(pages)
        )
    )


def docx_in_fonts(texts, embedded=None):
    """`texts` gives each font's name a text. `embedded` is the file of the first font."""
    body = "".join(
        f'<w:p><w:r><w:rPr><w:rFonts w:ascii="{font}" w:hAnsi="{font}"/></w:rPr>'
        f"<w:t>{escape(text)}</w:t></w:r></w:p>"
        for font, text in texts.items()
    )
    if not embedded:
        return docx_of(body)
    with zipfile.ZipFile(io.BytesIO(docx_of(body, [("fontTable", "fontTable.xml")]))) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    parts["word/fontTable.xml"] = (
        f'<w:fonts xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATION}">'
        f'<w:font w:name="{next(iter(texts))}"><w:embedRegular r:id="r1" '
        'w:fontKey="{00000000-0000-0000-0000-000000000000}"/></w:font></w:fonts>'
    )
    parts["word/_rels/fontTable.xml.rels"] = relations(("font", "font.odttf"))
    return zipped(parts | {"word/font.odttf": embedded})


def docx_with_linked_picture(text, address):
    drawing = f"{OOXML}/drawingml/2006"
    size = 'cx="900000" cy="900000"'
    picture = (
        f'<w:drawing><inline xmlns="{drawing}/wordprocessingDrawing" xmlns:a="{drawing}/main" '
        f'xmlns:p="{drawing}/picture"><extent {size}/><docPr id="1" name="Picture"/><a:graphic>'
        f'<a:graphicData uri="{drawing}/picture"><p:pic><p:nvPicPr><p:cNvPr id="1" name="Picture"/>'
        '<p:cNvPicPr/></p:nvPicPr><p:blipFill><a:blip r:link="r1"/></p:blipFill><p:spPr><a:xfrm>'
        f'<a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></p:spPr></p:pic></a:graphicData>'
        "</a:graphic></inline></w:drawing>"
    )
    body = f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r><w:r>{picture}</w:r></w:p>"
    return docx_of(body, [("image", address)])


def xlsx(rows):
    """One sheet. A text that starts with "=" is a formula, which has no stored result."""

    def cell(value):
        if not isinstance(value, str):
            return f"<c><v>{value}</v></c>"
        if value.startswith("="):
            return f"<c><f>{escape(value[1:])}</f></c>"
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'

    names = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    sheets = '<sheets><sheet name="Sheet1" sheetId="1" r:id="r1"/></sheets>'
    sheet = f"<worksheet {names}><sheetData>{data}</sheetData></worksheet>"
    parts = {
        "xl/workbook.xml": ("spreadsheetml.sheet.main", f"<workbook {names}>{sheets}</workbook>"),
        "xl/sheet1.xml": ("spreadsheetml.worksheet", sheet),
    }
    return _package(parts, [("worksheet", "sheet1.xml")])


def pptx(*slides):
    names = (
        f'xmlns="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATION}"'
    )
    numbers = range(1, len(slides) + 1)
    listed = "".join(f'<sldId id="{255 + number}" r:id="r{number}"/>' for number in numbers)
    main = (
        f'<presentation {names}><sldIdLst>{listed}</sldIdLst><sldSz cx="9144000" cy="6858000"/>'
        "</presentation>"
    )
    parts = {"ppt/presentation.xml": ("presentationml.presentation.main", main)}
    for number, text in zip(numbers, slides, strict=True):
        parts[f"ppt/slide{number}.xml"] = (
            "presentationml.slide",
            f'<sld {names}><cSld><spTree><sp><nvSpPr><cNvPr id="2" name="Text"/><cNvSpPr/><nvPr/>'
            '</nvSpPr><spPr><a:xfrm><a:off x="900000" y="900000"/><a:ext cx="7000000" cy="900000"/>'
            '</a:xfrm><a:prstGeom prst="rect"/></spPr><txBody><a:bodyPr/><a:p><a:r>'
            f"<a:t>{escape(text)}</a:t></a:r></a:p></txBody></sp></spTree></cSld></sld>",
        )
    return _package(parts, [("slide", f"slide{number}.xml") for number in numbers])


def rtf(*pages):
    """The texts are taken as RTF."""
    return ("{\\rtf1\\ansi " + "\\par\\page ".join(pages) + "\\par}").encode("ascii")


def flat_odf(body, kind="text", head=""):
    """An OpenDocument file in one piece of XML: .fodt, or .fods for the kind "spreadsheet"."""
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {ODF_NAMES} '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">{head}'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    ).encode()


def _odt_content(pages):
    body = "".join(
        f'<text:p text:style-name="{"Next" if number else "First"}">{escape(text)}</text:p>'
        for number, text in enumerate(pages)
    )
    return (
        f"<office:document-content {ODF_NAMES}><office:automatic-styles><style:style "
        'style:name="Next" style:family="paragraph"><style:paragraph-properties '
        'fo:break-before="page"/></style:style></office:automatic-styles><office:body>'
        f"<office:text>{body}</office:text></office:body></office:document-content>"
    ).encode()


def _odt(content, size="", encryption=""):
    manifest = (
        f'<m:manifest xmlns:m="{ODF}:manifest:1.0" m:version="1.2"><m:file-entry m:full-path="/" '
        f'm:version="1.2" m:media-type="{ODT_TYPE}"/><m:file-entry m:full-path="content.xml" '
        f'm:media-type="text/xml" {size}>{encryption}</m:file-entry></m:manifest>'
    ).replace("m:", "manifest:")
    manifest = manifest.replace("xmlns:m=", "xmlns:manifest=")
    return zipped({"mimetype": ODT_TYPE, "content.xml": content, "META-INF/manifest.xml": manifest})


def odt(*pages):
    return _odt(_odt_content(pages))


def _aes(key, mode, plain):
    return Cipher(algorithms.AES(key), mode).encryptor().update(plain + bytes(-len(plain) % 16))


def encrypted_odt(password, *pages):
    content, salt = _odt_content(pages), bytes(range(16))
    packed = zlib.compress(content, wbits=-15)
    key = hashlib.pbkdf2_hmac("sha1", hashlib.sha256(password.encode()).digest(), salt, 1024, 32)
    padding = 16 - len(packed) % 16
    checksum = base64.b64encode(hashlib.sha256(packed[:1024]).digest()).decode()
    shown = base64.b64encode(salt).decode()
    encryption = (
        f'<m:encryption-data m:checksum-type="{ODF}:manifest:1.0#sha256-1k" '
        f'm:checksum="{checksum}"><m:algorithm '
        'm:algorithm-name="http://www.w3.org/2001/04/xmlenc#aes256-cbc" '
        f'm:initialisation-vector="{shown}"/><m:start-key-generation m:key-size="32" '
        'm:start-key-generation-name="http://www.w3.org/2000/09/xmldsig#sha256"/><m:key-derivation '
        'm:key-derivation-name="PBKDF2" m:key-size="32" m:iteration-count="1024" '
        f'm:salt="{shown}"/></m:encryption-data>'
    )
    sealed = _aes(key, modes.CBC(salt), packed + bytes([padding]) * padding)
    return _odt(sealed, f'm:size="{len(content)}"', encryption)


def encrypted_docx(password, *pages):
    return encrypted_ooxml(password, docx(*pages))


def encrypted_ooxml(password, package):
    """A docx, xlsx or pptx under the "standard encryption" of Office 2007: AES-128 and SHA-1."""

    def sha1(data):
        return hashlib.sha1(data).digest()

    salt, verifier = bytes(range(16)), bytes(range(16, 32))
    digest = sha1(salt + password.encode("utf-16-le"))
    for turn in range(50_000):
        digest = sha1(struct.pack("<I", turn) + digest)
    key = sha1(sha1(digest + bytes(4)).ljust(64, b"\0").translate(hmac.trans_36))[:16]
    provider = "Microsoft Enhanced RSA and AES Cryptographic Provider\0".encode("utf-16-le")
    header = struct.pack("<8I", 0x24, 0, 0x660E, 0x8004, 128, 0x18, 0, 0) + provider
    info = struct.pack("<HHII", 3, 2, 0x24, len(header)) + header + struct.pack("<I", 16) + salt
    info += _aes(key, modes.ECB(), verifier) + struct.pack("<I", 20)
    info += _aes(key, modes.ECB(), sha1(verifier))
    sealed = struct.pack("<Q", len(package)) + _aes(key, modes.ECB(), package.ljust(4096, b"\0"))
    return _compound_file({"EncryptionInfo": info, "EncryptedPackage": sealed})


def _compound_file(streams):
    """Two streams, together under 60 KB. Each is padded, so that none counts as a small one."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        title = f"{name}\0".encode("utf-16-le")
        fields = title, len(title), kind, 1, free, right, child, start, size
        return struct.pack("<64sHBBIII36xIQ", *fields)

    table, data = [0xFFFFFFFD, end], b""  # The table's own sector, and the directory's.
    directory = entry("Root Entry", 5, free, 1, end, 0)
    for right, (name, content) in zip((2, free), streams.items(), strict=True):
        sectors = max(8, -(-len(content) // 512))
        directory += entry(name, 2, right, free, len(table), max(4096, len(content)))
        table += [*range(len(table) + 1, len(table) + sectors), end]
        data += content.ljust(sectors * 512, b"\0")
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    listed = struct.pack(f"<{len(table)}I", *table)
    return (
        head.ljust(512, b"\xff") + listed.ljust(512, b"\xff") + directory.ljust(512, b"\0") + data
    )
