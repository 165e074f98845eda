"""Which files LibreOffice converts, by suffix and by media type.

The client and the commands read this too, so it imports nothing of the server.
"""


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


# Texts, workbooks, slides and drawings. One of these makes a request an office job.
OFFICE_SUFFIXES = _suffixes(
    "doc docm docx dot dotm dotx fodt odm odt oth ott rtf txt "
    "602 abw bib cwk epub hwp ltx lwp mcw mw pages pdb psw pwp sdw sgl stw sxg sxw uof uot vor "
    "wpd wps zabw "
    "csv fods ods ots tsv xls xlsb xlsm xlsx xlt xltm xltx "
    "123 dbf dif numbers pxl sdc slk stc sxc uos wb2 wk1 wks xlw "
    "fodp odp otp pot potm potx pps ppsm ppsx ppt pptm pptx "
    "fopd key sdd sdp sti sxi uop "
    "fodg odg otg vdx vsd vsdm vsdx "
    "cdr cmx mml odd odf pub sda smf std sxd sxm"
)
# These are converted too, if they come with an office file. Alone they are a page, or its assets.
OTHER_SUFFIXES = _suffixes(
    "bmp cgm dxf emf eps gif jpeg jpg met pbm pcd pct pcx pgm png ppm psd ras svg svm swf tga tif "
    "tiff wmf wpg xbm xpm "
    "htm html pdf xhtml xml"
)

_OPEN_XML = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
# The suffix of a file that is sent as a request's whole body. The types are in lower case.
OFFICE_MEDIA_TYPES = {
    f"{_OPEN_XML}.wordprocessingml.document": ".docx",
    f"{_OPEN_XML}.wordprocessingml.template": ".dotx",
    f"{_OPEN_XML}.spreadsheetml.sheet": ".xlsx",
    f"{_OPEN_XML}.spreadsheetml.template": ".xltx",
    f"{_OPEN_XML}.presentationml.presentation": ".pptx",
    f"{_OPEN_XML}.presentationml.slideshow": ".ppsx",
    f"{_OPEN_XML}.presentationml.template": ".potx",
    "application/msword": ".doc",
    "application/vnd.ms-word.document.macroenabled.12": ".docm",
    "application/vnd.ms-excel": ".xls",
    "application/vnd.ms-excel.sheet.macroenabled.12": ".xlsm",
    "application/vnd.ms-excel.sheet.binary.macroenabled.12": ".xlsb",
    "application/vnd.ms-powerpoint": ".ppt",
    "application/vnd.ms-powerpoint.presentation.macroenabled.12": ".pptm",
    "application/vnd.visio": ".vsd",
    "application/vnd.ms-visio.drawing": ".vsdx",
    f"{_OPEN_DOCUMENT}.text": ".odt",
    f"{_OPEN_DOCUMENT}.text-template": ".ott",
    f"{_OPEN_DOCUMENT}.spreadsheet": ".ods",
    f"{_OPEN_DOCUMENT}.spreadsheet-template": ".ots",
    f"{_OPEN_DOCUMENT}.presentation": ".odp",
    f"{_OPEN_DOCUMENT}.presentation-template": ".otp",
    f"{_OPEN_DOCUMENT}.graphics": ".odg",
    "application/vnd.wordperfect": ".wpd",
    "application/rtf": ".rtf",
    "text/rtf": ".rtf",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/plain": ".txt",
}


def suffix_of(name: str) -> str:
    """In lower case, with its dot. It is empty for a name that has none."""
    _, dot, suffix = name.rpartition(".")
    return dot and f".{suffix.lower()}"


def is_office_file(name: str) -> bool:
    return suffix_of(name) in OFFICE_SUFFIXES
