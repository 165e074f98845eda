"""Guesses the language of a text, for a document that does not state its own."""

import re
import unicodedata
from collections import Counter

UNDETERMINED = "und"

_TAG = re.compile(r"[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*")
# Scripts that point to one language, by the first word in the names of their letters.
_SCRIPTS = {
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "CJK": "zh",
    "HANGUL": "ko",
    "GREEK": "el",
    "HEBREW": "he",
    "THAI": "th",
    "ARMENIAN": "hy",
    "GEORGIAN": "ka",
    "TAMIL": "ta",
}
_COMMON_WORDS = {
    "en": "the and of to is that with for this are from you your was be by it on not page",
    "de": "der die das und ist nicht mit für von den ein eine sie zu auf im wir bei dem seite",
    "fr": "le la les et des est une pour que dans du vous sur pas au avec nous de en sont",
    "es": "el la los las y que del por para con una es su al de en se más como está",
    "it": "il di che è per non una della con gli le sono del nel alla la si come più dei",
    "pt": "o os que não uma para com do da em dos das é ao de se mais como são você",
    "nl": "de het een en van is dat niet met voor op zijn te wij bij aan ook naar uw wordt",
    "nb": "og er det ikke på til som av med for å jeg har den en etter noe blir fra ved",
    "da": "og er det ikke på til som af med for at jeg har den en efter noget bliver fra ved",
    "sv": "och är det inte på till som av med för att jag har den en ett från vid efter eller",
    "fi": "ja on ei että se oli ovat kun tai myös mutta joka tämä sekä kanssa mukaan olla jos",
    "pl": "nie się na jest że do z w dla oraz jak przez od po są lub czy ale tym który",
    "ru": "и в не на что с по это как для из от к он но или был его все при",
    "uk": "і в не на що з та це як для від до у він але або був його всі при",
    "ar": "في من على إلى أن هذا التي الذي عن مع هذه كان لا ما هو بين",
    "hi": "के है में की और से का को पर यह हैं लिए एक नहीं था भी",
}
_LEAST_WORDS = 3
_LEAD = 1.2  # Over the next language.


def is_language(tag: str) -> bool:
    return bool(_TAG.fullmatch(tag)) and tag.lower() != UNDETERMINED


def guess_language(text: str) -> str:
    letters = [unicodedata.name(sign, " ").partition(" ")[0] for sign in text if sign.isalpha()]
    by_script = Counter(_SCRIPTS[script] for script in letters if script in _SCRIPTS)
    if by_script["ja"]:  # It is written with Chinese characters too.
        by_script["ja"] += by_script.pop("zh", 0)
    for language, count in by_script.most_common():
        if count > len(letters) / 3:
            return language
    words = Counter(word.strip('.,;:!?()“”"') for word in text.lower().split())
    scores = Counter(
        {name: sum(words[it] for it in common.split()) for name, common in _COMMON_WORDS.items()}
    )
    (best, score), (_, next_score), *_ = scores.most_common()
    return best if score >= max(_LEAST_WORDS, next_score * _LEAD) else UNDETERMINED
