"""The names of a finished job's output. It has one of these."""

OUTPUT = "document.pdf"
ZIP_OUTPUT = "documents.zip"
JSON_OUTPUT = "description.json"
OTHER_OUTPUTS = (ZIP_OUTPUT, JSON_OUTPUT)

SCREENSHOT = "screenshot"  # The kind of job that has one of these, by its format.
PICTURE_OUTPUTS = {format: f"{SCREENSHOT}.{format}" for format in ("png", "jpeg", "webp")}
