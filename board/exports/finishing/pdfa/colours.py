"""PDF/A wants each colour defined, so that it does not depend on the device."""

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from ..page_content import listed, name_text
from .limits import as_utf_8
from .profiles import SPACES, as_version_2, header_of, standard_profile
from .review import ONLY_LATER_LEVELS, Review, dictionary_in, number

DEVICE_SPACES = {"/DeviceRGB": 3, "/DeviceCMYK": 4}
RENDERING_INTENTS = {"/RelativeColorimetric", "/AbsoluteColorimetric", "/Perceptual", "/Saturation"}
_OUTPUT_CLASSES = (b"prtr", b"mntr")
_INPUT_CLASSES = (*_OUTPUT_CLASSES, b"scnr", b"spac")
_PROCESS_INKS = {"/Cyan", "/Magenta", "/Yellow", "/Black", "/None"}
_SRGB = "sRGB IEC61966-2.1"


def set_output_intent(review: Review) -> int:
    """Name the device that plain colours are meant for, and return its number of inks.

    That is the PDF's own, if it names one that PDF/A accepts, and else an sRGB screen.
    """
    pdf = review.pdf
    given = [
        each for each in listed(pdf.Root.get("/OutputIntents")) if isinstance(each, Dictionary)
    ]
    given.sort(key=lambda intent: intent.get("/S") != Name.GTS_PDFA1)
    for intent in given:
        profile = intent.get("/DestOutputProfile")
        if isinstance(profile, Stream) and _repair_profile(profile, _OUTPUT_CLASSES, review):
            name = intent.get("/OutputConditionIdentifier", "Custom")
            break
    else:
        profile, name = _stream(pdf, 3), _SRGB
    intent = Dictionary(Type=Name.OutputIntent, S=Name.GTS_PDFA1, DestOutputProfile=profile)
    intent.OutputConditionIdentifier = intent.Info = name
    review.put(pdf.Root, "/OutputIntents", Array([intent]))
    return int(profile.N)


def define_device_spaces(review: Review, inks: int) -> None:
    """Give a profile to the plain colours that are not those of the output intent."""
    for space in sorted(review.device_spaces):
        if (components := DEVICE_SPACES[space]) == inks:
            continue
        default, key = (
            Array([Name.ICCBased, _stream(review.pdf, components)]),
            f"/Default{space[7:]}",
        )
        for scope in review.pdf.content_scopes():
            if scope.resources is not None and key not in dictionary_in(
                scope.resources, "/ColorSpace"
            ):
                if not isinstance(scope.resources.get("/ColorSpace"), Dictionary):
                    review.put(scope.resources, "/ColorSpace", Dictionary())
                review.put(scope.resources.ColorSpace, key, default)
                if components == 4:
                    review.has_cmyk_profile = True
                    review.losses.add("its CMYK colours are now defined as inks on coated paper")
    if review.has_cmyk_profile and review.overprints and review.overprints_some_inks:
        review.fault("CMYK colours are overprinted in mode 1, which PDF/A does not define")


def check_space(space: Object, review: Review) -> None:
    """For any array, as a colour space can stand in many places."""
    family = name_text(space[0])
    if family == "/ICCBased" and isinstance(profile := space[1], Stream):
        _check_profile(profile, review)
    elif family == "/Separation" and len(space) == 4 and not review.is_part_1:
        _check_spot_colour(space, review)
    elif family == "/DeviceN" and len(space) >= 4:
        _check_inks(space, review)


def _stream(pdf: pikepdf.Pdf, components: int) -> Object:
    return pdf.make_stream(standard_profile(components), N=components)


def _repair_profile(profile: Object, classes: tuple[bytes, ...], review: Review) -> bool:
    """Whether PDF/A accepts it now."""
    content = profile.read_bytes()
    header, space = header_of(content), SPACES.get(int(number(profile.get("/N"))))
    if not header or header.device_class not in classes or header.version > 4:
        return False
    if header.space != space and (header.space, space, classes) != (
        b"Lab ",
        b"RGB ",
        _INPUT_CLASSES,
    ):
        return False
    if review.is_part_1 and header.version > 2:
        if not (older := as_version_2(content)):
            return False
        review.write(profile, older)
    return True


def _check_profile(profile: Object, review: Review) -> None:
    components = int(profile.N)
    review.has_cmyk_profile |= components == 4
    if _repair_profile(profile, _INPUT_CLASSES, review):
        return
    header = header_of(profile.read_bytes())
    if components in SPACES and (not header or header.space != SPACES[components]):
        # A viewer ignores a profile that it cannot use, and takes the colours as plain ones.
        review.write(profile, standard_profile(components))
    elif header and header.version in (3, 4) and header.device_class in _INPUT_CLASSES:
        review.fault(f"a colour profile is of version {header.version}{ONLY_LATER_LEVELS}")
    else:
        review.fault("a colour profile is of a kind that PDF/A forbids")


def _check_spot_colour(space: Object, review: Review) -> None:
    if substitute := as_utf_8(bytes(space[1])):
        review.put(space, 1, substitute)
    definition = _definition(space[2]), _definition(space[3])
    if review.spot_colours.setdefault(bytes(space[1]), definition) != definition:
        review.fault(f"the spot colour {name_text(space[1])[1:]} is defined in two ways")


def _definition(value: object) -> object:
    """What can be compared, whichever objects hold it."""
    if isinstance(value, Array):
        return [_definition(item) for item in value.as_list()]
    if isinstance(value, Dictionary | Stream):
        packing = ("/Length", "/Filter", "/DecodeParms")
        members = {key: _definition(item) for key, item in value.items() if key not in packing}
        return members, value.read_bytes() if isinstance(value, Stream) else None
    return value


def _check_inks(space: Object, review: Review) -> None:
    inks = listed(space[1])
    if len(inks) > (most := 8 if review.is_part_1 else 32):
        review.fault(f"a colour is mixed of more than {most} inks")
    if review.is_part_1:
        return
    defined = dictionary_in(space[4], "/Colorants") if len(space) > 4 else Dictionary()
    for ink in inks:
        if as_utf_8(bytes(ink)) or not (name_text(ink) in _PROCESS_INKS or ink in defined):
            review.fault(f"the spot colour {name_text(ink)[1:]} is mixed in but not defined")
