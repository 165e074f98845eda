"""The names of a finished job's output. It has one of these."""

OUTPUT = "document.pdf"
ZIP_OUTPUT = "documents.zip"
JSON_OUTPUT = "description.json"
OTHER_OUTPUTS = (ZIP_OUTPUT, JSON_OUTPUT)
