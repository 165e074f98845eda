"""From the options that describe the reader to the commands that make the browser act so."""

from .devtools import Json
from .messages import PrintOptions

SCREEN = 800, 600  # CSS pixels


def emulation(options: PrintOptions, screen: tuple[int, int]) -> dict[str, dict[str, Json]]:
    """By option, the commands with their parameters. An option that is not set is switched off."""
    features = [{"name": name, "value": value} for name, value in options.media_features.items()]
    locale, ratio = options.locale or "", options.pixel_ratio or 1
    width, height = options.picture.viewport if options.picture else screen
    backdrop = {"color": dict.fromkeys("rgba", 0)} if options.transparent else {}
    metrics = {"width": width, "height": height, "mobile": False, "deviceScaleFactor": ratio}
    return {
        "media": {"Emulation.setEmulatedMedia": {"media": options.media, "features": features}},
        "locale": {
            "Emulation.setLocaleOverride": {"locale": locale},
            "Emulation.setUserAgentOverride": {"userAgent": "", "acceptLanguage": locale},
        },
        "timezone": {"Emulation.setTimezoneOverride": {"timezoneId": options.timezone or ""}},
        "pixel_ratio": {"Emulation.setDeviceMetricsOverride": metrics},
        "transparent": {"Emulation.setDefaultBackgroundColorOverride": backdrop},
    }
