"""The fields that Gotenberg 8 or 9 acts on, by route. None of them may pass unread."""

from .values import BOOLEANS

# Files that come in these fields are for the steps. Any other file goes by its name alone.
ASSET_FIELDS = ("embeds", "watermark", "stamp", "facturxXml")

# `stages` counts on every route, since Gotenberg 9 refuses it where it does not run it.
_EVERYWHERE = {"downloadFrom", "archives", "stages"}
_FINISHING = {
    *ASSET_FIELDS,
    *("splitMode", "splitSpan", "splitUnify", "rotateAngle", "rotatePages", "metadata"),
    *("watermarkSource", "watermarkExpression", "watermarkPages", "watermarkOptions"),
    *("stampSource", "stampExpression", "stampPages", "stampOptions", "embedsMetadata"),
    *("pdfa", "pdfua", "flatten", "optimizeImages", "imageQuality", "bookmarks"),
    *("facturxConformanceLevel", "facturxDocumentType", "facturxVersion"),
    *("userPassword", "ownerPassword", "allowPrinting", "allowCopying", "allowModifying"),
    *("allowAnnotating", "allowFillingForms", "allowAssembling"),
}
_LOADING = {
    *("waitDelay", "waitForSelector", "waitForExpression", "waitForWindowStatus"),
    *("skipNetworkIdleEvent", "skipNetworkAlmostIdleEvent"),
    *("failOnHttpStatusCodes", "failOnResourceHttpStatusCodes", "ignoreResourceHttpStatusDomains"),
    *("failOnResourceLoadingFailed", "failOnConsoleExceptions", "failOnConsoleMessageTypes"),
    *("cookies", "extraHttpHeaders", "userAgent", "omitBackground"),
    *("emulatedMediaType", "emulatedMediaFeatures"),
}
_PAGES = {
    *("paperSize", "paperWidth", "paperHeight", "landscape", "singlePage"),
    *("nativePageRanges", "nativePages", "nativeBookmarks", "generateTaggedPdf", "nativeTaggedPdf"),
}
_PRINTING = {
    *("marginTop", "marginBottom", "marginLeft", "marginRight", "preferCssPageSize", "scale"),
    *("printBackground", "generateDocumentOutline"),
}
_CAPTURING = {
    *("format", "quality", "width", "height", "clip", "selector", "deviceScaleFactor"),
    "optimizeForSpeed",
}
_OFFICE = {
    *("password", "merge", "singlePageSheets", "skipEmptyPages", "updateIndexes"),
    *("exportFormFields", "allowDuplicateFieldNames", "exportBookmarks", "exportPlaceholders"),
    *("exportBookmarksToPdfDestination", "exportNotes", "exportNotesInMargin", "exportNotesPages"),
    *("exportOnlyNotesPages", "exportHiddenSlides", "useTransitionEffects"),
    *("convertOooTargetToPdfTarget", "exportLinksRelativeFsys", "addOriginalDocumentAsStream"),
    *("quality", "losslessImageCompression", "reduceImageResolution", "maxImageResolution"),
    *("nativeQuality", "nativeLosslessImageCompression", "nativeReduceImageResolution"),
    *("nativeMaxImageResolution", "nativeWatermarkText", "nativeTiledWatermarkText"),
    *("nativeWatermarkColor", "nativeWatermarkFontHeight", "nativeWatermarkFontSize"),
    *("nativeWatermarkFontName", "nativeWatermarkFont", "nativeWatermarkRotateAngle"),
    *("nativeWatermarkRotation", "nativePdfa", "nativePdfua", "initialView", "initialPage"),
    *("magnification", "zoom", "pageLayout", "openBookmarkLevels", "resizeWindowToInitialPage"),
    *("centerWindow", "openInFullScreenMode", "displayPDFDocumentTitle", "hideViewerMenubar"),
    *("hideViewerToolbar", "hideViewerWindowControls"),
}
_BY_PREFIX = {
    "chromium/": _LOADING,
    "chromium/convert/": _PAGES | _PRINTING | _FINISHING,
    "chromium/screenshot/": _CAPTURING,
    "chromium/convert/url": {"url"},
    "chromium/screenshot/url": {"url"},
    "libreoffice/": _PAGES | _OFFICE | _FINISHING,
    "pdfengines/": _FINISHING,
    "pdfengines/merge": {"autoIndexBookmarks", "titleBookmarks"},
}
_ON_BY_DEFAULT = {
    *("skipNetworkIdleEvent", "skipNetworkAlmostIdleEvent", "updateIndexes", "exportFormFields"),
    *("exportBookmarks", "useTransitionEffects", "displayPDFDocumentTitle", "allowPrinting"),
    *("allowCopying", "allowModifying", "allowAnnotating", "allowFillingForms", "allowAssembling"),
}


def known_fields(route: str) -> set[str]:
    """`route` is the path after /forms/."""
    groups = (names for prefix, names in _BY_PREFIX.items() if route.startswith(prefix))
    return _EVERYWHERE.union(*groups)


def is_empty(text: str) -> bool:
    return len(text) < 20 and text.strip() in ("", "[]", "{}", "null")


def is_default(name: str, text: str) -> bool:
    """Only a word counts as a switch here, since 0 and 1 may be sizes."""
    is_a_word = text in BOOLEANS and len(text) > 1
    return is_empty(text) or (is_a_word and BOOLEANS[text] == (name in _ON_BY_DEFAULT))
