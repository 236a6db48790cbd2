"""The writing systems that the multilingual text encoder has met."""

import regex

# Those of XLM-RoBERTa's hundred languages, and the signs and accents that scripts share.
KNOWN_SCRIPTS = (
    *("Common", "Inherited", "Latin", "Greek", "Cyrillic", "Armenian", "Georgian", "Hebrew", "Arabic", "Ethiopic"),
    *("Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada", "Malayalam", "Sinhala"),
    *("Thai", "Lao", "Myanmar", "Khmer", "Han", "Hiragana", "Katakana", "Hangul"),
)
UNKNOWN_LETTER = "\ua500"  # a Vai syllable, which the tokenizer reads as its unknown token

_UNKNOWN = regex.compile("[^" + "".join(rf"\p{{Script={script}}}" for script in KNOWN_SCRIPTS) + "]+")


def with_unknown_scripts_masked(text: str) -> str:
    """Each run of letters from another script as UNKNOWN_LETTER.

    The tokenizer has tokens for a few such letters, which it met as ornaments. They would pass for a reading.
    """
    return text if text.isascii() else _UNKNOWN.sub(UNKNOWN_LETTER, text)
