"""What a Compose file's service would find in its environment."""

import re


def environment_of(service, folder):
    """The variables of its image, with the build's arguments filled in, and then its own."""
    build = service["build"]
    image = (folder / build["context"] / build["dockerfile"]).read_text()
    defaults = dict(re.findall(r"^ARG (\w+)=(\S+)", image, re.M))
    assert build.get("args", {}).items() <= defaults.items()
    for name, value in defaults.items():
        image = image.replace(f"${name}", value)
    return dict(re.findall(r"(TYMPAN_\w+)=(\S+)", image)) | service["environment"]
