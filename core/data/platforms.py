"""What is known about the exports of X, Instagram, Mastodon, Bluesky, Reddit, Telegram and Label Studio."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

Record = dict[str, Any]

# The file that holds an export's posts, among all its other files.
EXPORT_FILES = re.compile(r"labelresultall\.txt|tweets?(-part\d+)?\.js|(your_)?posts_\d+\.json|outbox\.json")
LONG_TWEETS = "note-tweet.js"

# Where a page of an API's answer keeps its posts, and all that a page without any may hold.
ENVELOPES = ("data.children", "data", "statuses", "orderedItems", "feed", "posts", "records", "results", "items")
PAGE_KEYS = {path.partition(".")[0] for path in ENVELOPES} | {"meta", "search_metadata", "cursor", "kind", "errors"}

# What a record may wrap its post in.
WRAPPERS = ("", "tweet.", "like.", "data.", "object.", "post.", "value.", "commit.", "node.")

# A post's text is the first of these that it has, so the whole text comes before one that was cut.
WHOLE_TEXTS = (
    "note_tweet.text",  # X
    "retweeted_status.extended_tweet.full_text",
    "retweeted_status.full_text",
    "retweeted_status.text",
    "extended_tweet.full_text",
    "full_text",
    "reblog.content",  # Mastodon
)
OTHER_TEXTS = ("record.text", "media.title", "caption.text")  # Bluesky and Instagram
PICTURES = (
    "extended_tweet.extended_entities.media.media_url_https",  # X
    "extended_entities.media.media_url_https",
    "entities.media.media_url_https",
    "attachments.media.url",
    "media.uri",  # Instagram
    "attachment.url",  # Mastodon
    "media_attachments.url",
    "reblog.media_attachments.url",
    "embed.images.fullsize",  # Bluesky
    "embed.media.images.fullsize",
)
KNOWN_PATHS = [wrapper + path for wrapper in WRAPPERS for path in (*WHOLE_TEXTS, *OTHER_TEXTS, *PICTURES, "selftext")]
# A record with any of these is a post.
POST_PATHS = [
    wrapper + path for wrapper in WRAPPERS for path in ("text", "content", "full_text", "media.uri", *OTHER_TEXTS)
]

REDDIT_COLUMNS = ("selftext", "subreddit")
REDDIT_GAPS = ("[removed]", "[deleted]")


def _dicts(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def with_includes(tweets: list[Any], page: Record) -> list[Any]:
    """Version 2 of X's API lists pictures and retweeted posts apart. Each goes to the post that refers to it."""
    media = {str(item.get("media_key")): item for item in _dicts(_field(page, "includes", "media"))}
    others = {str(item.get("id")): item for item in _dicts(_field(page, "includes", "tweets"))}
    for tweet in _dicts(tweets) if media or others else ():
        if isinstance(keys := _field(tweet, "attachments", "media_keys"), list):
            tweet["attachments"]["media"] = [media[key] for key in map(str, keys) if key in media]
        for reference in _dicts(tweet.get("referenced_tweets")):
            if reference.get("type") == "retweeted" and (original := others.get(str(reference.get("id")))):
                tweet["retweeted_status"] = {"text": _field(original, "note_tweet", "text") or original.get("text")}
    return tweets


def _with_long_tweets(records: list[Record]) -> list[Record]:
    """X's archive keeps the whole of a long post in another file, with no id in common. They start alike."""

    def start(text: Any) -> str:
        return re.sub(r"^(@\w+\s+)+", "", html.unescape(str(text)))[:150]

    texts = filter(None, (_field(record, "noteTweet", "core", "text") for record in records))
    by_start = {start(text): text for text in texts}
    tweets = [record for record in records if "noteTweet" not in record]
    for record in tweets:
        if text := by_start.get(start(_field(record, "tweet", "full_text"))):
            record["tweet"]["note_tweet"] = {"text": text}
    return tweets or records


def _with_replies(records: Iterable[Record]) -> Iterator[Record]:
    """Reddit nests each comment's replies in it."""
    for record in records:
        yield record
        if replies := _dicts(_field(record, "data", "replies", "data", "children")):
            del record["data"]["replies"]
            yield from _with_replies(replies)


def _one_per_annotation(task: Record) -> list[Record]:
    """A Label Studio task as one record for each annotator, with each choice under the name of its question."""
    by_annotator = {}
    for annotation in _dicts(task.get("annotations")):
        who = str(_field(annotation, "completed_by", "id") or annotation.get("completed_by") or annotation.get("id"))
        results = [] if annotation.get("was_cancelled") else _dicts(annotation.get("result"))
        choices = {
            str(result.get("from_name", "label")): choice
            for result in results
            if (choice := _field(result, "value", "choices") or _field(result, "value", "rating"))
        }
        if choices:
            by_annotator[who] = {"annotator": who, **choices}
    return [{"id": task.get("id"), "data": task.get("data"), **each} for each in by_annotator.values() or [{}]]


def _with_whole_text(message: Record) -> Record:
    """Telegram cuts a text into a list wherever it has a link, a hashtag or bold words."""
    if isinstance(pieces := message.get("text"), list):
        message["text"] = "".join(str(piece.get("text", "") if isinstance(piece, dict) else piece) for piece in pieces)
    return message


def _is_no_post(record: Record) -> bool:
    """Mastodon's boost of a post that it does not hold, Reddit's "load more", or a notice in X's stream."""
    is_boost = record.get("type") == "Announce" and isinstance(record.get("object"), str)
    is_load_more = record.get("kind") == "more" and isinstance(record.get("data"), dict)
    return is_boost or is_load_more or (len(record) == 1 and ("delete" in record or "limit" in record))


def may_hold_notices(fields: Iterable[str]) -> bool:
    """Whether `as_posts` could leave out a record that has these fields and nothing nested."""
    return not {"object", "delete", "limit"}.isdisjoint(fields)


def as_posts(records: Iterable[Record], notes: list[str]) -> Iterator[Record]:
    """With one post, or one annotator's view of it, in each record. At their end, `notes` says what was left out."""
    records = iter(records)
    if (first := next(records, None)) is None:
        return
    records = chain([first], records)
    if isinstance(first.get("tweet"), dict) or "noteTweet" in first:
        archive = list(records)
        records = _with_long_tweets(archive) if "noteTweet" in archive[-1] else archive
    if "text_entities" in first:
        records = map(_with_whole_text, records)
    if "kind" in first:
        records = _with_replies(records)
    if isinstance(first.get("annotations"), list) and isinstance(first.get("data"), dict):
        records = (each for task in records for each in _one_per_annotation(task))
    left_out = 0
    for record in records:
        if _is_no_post(record):
            left_out += 1
        else:
            yield record
    if left_out:
        notes.append(f"{left_out:,} record(s) are boosts or notices that hold no post, and are left out.")
