"""Texts, in the form that the text encoder and the duplicate search read."""

import html
import re
import unicodedata

from ..errors import DubioError
from ..limits import TEXT_CHARACTERS

# Tweets cut at 140 characters often end in the stump of a link.
_LINK = re.compile(r"https?:\S*|\bwww\.\S+|\bpic\.twitter\.com\S*|\bhtt?p?s?…", re.IGNORECASE)
_RETWEET = re.compile(r"\bRT @\w+:?")
_MENTION = re.compile(r"(?<!\w)@\w+")
_HASHTAG = re.compile(r"(?<!\w)#(\w+)")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff\u200b\ufeff]")
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_STRETCHED_LETTER = re.compile(r"(\D)\1{3,}")
_REPEATED_MARK = re.compile(r"(@user|\([\w -]{1,60}\))(?: \1)+")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def whole(text: str) -> str:
    """Without halves of surrogate pairs, as in a tweet cut mid-emoji. They cannot be stored."""
    return text.encode(errors="replace").decode()


def check_length(text: str) -> None:
    if len(text) > TEXT_CHARACTERS:
        raise DubioError(f"The text has {len(text):,} characters, and the limit is {TEXT_CHARACTERS:,}.")


def as_displayed(text: str) -> str:
    """The text as a reader of the post saw it: entities resolved, and nothing invisible."""
    return _CONTROL.sub(" ", html.unescape(text))


def _without_plumbing(text: str) -> str:
    text = _LINK.sub(" ", _RETWEET.sub(" ", as_displayed(text)))
    return unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES)


def as_prose(text: str) -> str:
    """Rewrite a tweet as the prose that encoders were trained on.

    Links and retweet marks go, handles become @user, and hashtags and emoji become words.
    """
    text = _MENTION.sub("@user", _without_plumbing(text))
    text = _HASHTAG.sub(lambda tag: _CAMEL_HUMP.sub(" ", tag[1]), text)
    if not text.isascii():
        import emoji  # its tables take longer to load than `dubio polarity` takes to run

        text = emoji.replace_emoji(text, lambda _, about: f" ({about['en'].strip(':').replace('_', ' ')}) ")
    return " ".join(text.split())


def as_calm_prose(text: str) -> str:
    """`as_prose` in lower case, with stretched letters shortened, and a run of one emoji or of handles said once.

    Encoders have met few words in capitals, and split them into pieces that mean nothing.
    """
    text = _STRETCHED_LETTER.sub(r"\1\1\1", as_prose(_SKIN_TONE.sub("", text)).lower())
    return _REPEATED_MARK.sub(r"\1", text)


def words(text: str) -> list[str]:
    """The lower-case words, hashtags and symbols of a text. A retweet has the same ones as its original."""
    return re.findall(r"[#@]?\w+(?:'\w+)?|[\u2600-\u27bf\U0001f300-\U0001faff]", _without_plumbing(text).casefold())
