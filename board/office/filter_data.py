"""Our options, under the names that LibreOffice's PDF export filter has for them."""

from ...supervisor.office.messages import FilterValue
from ..exports.steps.standards import FacturX, PdfA, PdfUA
from .options import OfficeOptions

# These are always given, since LibreOffice's own defaults differ between its versions.
_AS_THEY_ARE = {
    "tagged": "UseTaggedPDF",
    "outline": "ExportBookmarks",
    "named_destinations": "ExportBookmarksToPDFDestination",
    "form_fields": "ExportFormFields",
    "duplicate_field_names": "AllowDuplicateFieldNames",
    "placeholders": "ExportPlaceholders",
    "comments": "ExportNotes",
    "notes_pages": "ExportNotesPages",
    "only_notes_pages": "ExportOnlyNotesPages",
    "hidden_slides": "ExportHiddenSlides",
    "transitions": "UseTransitionEffects",
    "single_page_sheets": "SinglePageSheets",
    "skip_empty_pages": "IsSkipEmptyPages",
    "links_to_pdfs": "ConvertOOoTargetToPDFTarget",
    "relative_links": "ExportLinksRelativeFsys",
    "embed_source": "IsAddStream",
    "lossless_images": "UseLosslessCompression",
    "quality": "Quality",
    "initial_page": "InitialPage",
    "first_page_left": "FirstPageOnLeft",
    "resize_window": "ResizeWindowToInitialPage",
    "center_window": "CenterWindow",
    "full_screen": "OpenInFullScreenMode",
    "display_title": "DisplayPDFDocumentTitle",
    "hide_menubar": "HideViewerMenubar",
    "hide_toolbar": "HideViewerToolbar",
    "hide_window_controls": "HideViewerWindowControls",
}
_IF_GIVEN = {
    "comments_in_margin": "ExportNotesInMargin",
    "max_dpi": "MaxImageResolution",
    "watermark": "Watermark",
    "watermark_size": "WatermarkFontHeight",
    "watermark_font": "WatermarkFontName",
    "tiled_watermark": "TiledWatermark",
    "initial_zoom": "Zoom",
    "outline_levels": "OpenBookmarkLevels",
}
OPTION_NAMES = {theirs: ours for ours, theirs in (_AS_THEY_ARE | _IF_GIVEN).items()} | {
    "WatermarkColor": "watermark_color",
    "WatermarkRotateAngle": "watermark_rotation",
}

# LibreOffice knows each of these by its place.
VIEWS = ("pages", "outline", "thumbnails")
FITS = (None, "page", "width", "content")
BY_ZOOM = len(FITS)
LAYOUTS = (None, "single", "continuous", "facing")


def filter_data(options: OfficeOptions) -> dict[str, FilterValue]:
    data = {theirs: getattr(options, ours) for ours, theirs in _AS_THEY_ARE.items()}
    data |= {
        theirs: given for ours, theirs in _IF_GIVEN.items() if (given := getattr(options, ours))
    }
    data |= {
        "ReduceImageResolution": options.max_dpi is not None,
        "InitialView": VIEWS.index(options.initial_view),
        "Magnification": BY_ZOOM if options.initial_zoom else FITS.index(options.initial_fit),
        "PageLayout": LAYOUTS.index(options.page_layout),
    }
    if options.watermark_color:
        data["WatermarkColor"] = int(options.watermark_color.removeprefix("#"), 16)
    if options.watermark_rotation is not None:
        data["WatermarkRotateAngle"] = round(options.watermark_rotation * 10) % 3600
    # Finishing checks and labels the result. But only LibreOffice knows the document's structure,
    # and can draw without the transparency and the unembedded fonts that PDF/A forbids.
    for step in options.steps:
        if isinstance(step, PdfUA):
            data["UseTaggedPDF"] = True
        elif isinstance(step, PdfA | FacturX):
            data["SelectPdfVersion"] = int(step.level[0]) if isinstance(step, PdfA) else 3
            # It leaves a field's value for the viewer to draw, and a viewer of PDF/A draws none.
            data["ExportFormFields"] = False
    return data
