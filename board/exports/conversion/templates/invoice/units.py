"""The codes for units, from Recommendations 20 and 21 of UN/ECE, by their English and Norwegian."""

from .data import legible

ONE = "C62"  # The code for whatever is simply counted.

_WORDS = {
    ONE: "unit units one enhet enheter",
    "H87": "piece pieces pc pcs item items stk stykk stykker",
    "EA": "each ea",
    "PR": "pair pairs par",
    "SET": "set sets sett",
    "DZN": "dozen dozens doz dusin",
    "LS": "lumpsum fastpris rundsum rs",
    "SEC": "second seconds sec sekund sekunder sek",
    "MIN": "minute minutes min mins minutt minutter",
    "HUR": "hour hours h hr hrs time timer",
    "DAY": "day days dag dager døgn",
    "WEE": "week weeks wk uke uker",
    "MON": "month months mo måned måneder mnd",
    "QAN": "quarter quarters kvartal kvartaler",
    "ANN": "year years yr år",
    "MGM": "mg milligram milligrams",
    "GRM": "g gram grams",
    "KGM": "kg kgs kilo kilos kilogram kilograms",
    "TNE": "tonne tonnes tonn",
    "LBR": "lb lbs pound pounds",
    "ONZ": "oz ounce ounces",
    "MMT": "mm millimetre millimetres millimeter millimeters",
    "CMT": "cm centimetre centimetres centimeter centimeters",
    "MTR": "m metre metres meter meters",
    "LM": "lm løpemeter",
    "KMT": "km kilometre kilometres kilometer kilometers",
    "INH": "inch inches tomme tommer",
    "FOT": "ft foot feet fot",
    "YRD": "yd yard yards",
    "SMI": "mile miles",
    "MTK": "m2 m² sqm squaremetre squaremetres squaremeter squaremeters kvm kvadratmeter",
    "FTK": "ft2 ft² sqft squarefoot squarefeet",
    "MTQ": "m3 m³ cbm cubicmetre cubicmetres cubicmeter cubicmeters kbm kubikkmeter",
    "MLT": "ml millilitre millilitres milliliter milliliters",
    "CLT": "cl",
    "DLT": "dl",
    "LTR": "l litre litres liter liters",
    "KWH": "kwh",
    "MWH": "mwh",
    "E34": "gb gigabyte gigabytes",
    "IE": "person persons people personer",
    "ZP": "page pages side sider",
    "D68": "word words ord",
    "RM": "ream reams ris",
    "XST": "sheet sheets ark",
    "XBX": "box boxes eske esker boks bokser",
    "XCT": "carton cartons kartong kartonger krt",
    "XCS": "case cases kasse kasser",
    "XPK": "pack packs package packages packet packets pk pkg pakke pakker",
    "XPX": "pallet pallets pall paller",
    "XRO": "roll rolls rull ruller",
    "XBG": "bag bags pose poser",
    "XSA": "sack sacks sekk sekker",
    "XBO": "bottle bottles flaske flasker",
    "XCA": "can cans kanne kanner",
    "XTN": "tin tins",
    "XTU": "tube tubes tuber",
    "XDR": "drum drums fat",
    "XBJ": "bucket buckets spann",
    "XBE": "bundle bundles bunt bunter",
}
CODES = frozenset(_WORDS)
_CODE_OF = {word: code for code, words in _WORDS.items() for word in words.split()}


def unit_code(unit: str) -> str | None:
    """None if the word is unknown, or has several meanings, as `t` has for tonnes and hours."""
    word = "".join(legible(unit).split()).removesuffix(".")
    return word if word in CODES else _CODE_OF.get(word.lower())
