import numpy as np
import pytest
from PIL import Image
from scipy.sparse.csgraph import connected_components

from core.data import near_hashes, near_sets
from core.data.duplicates import joined, picture_groups, text_groups
from core.data.fingerprints import among, fingerprints, picture_print, text_print
from core.data.posts import Picture, Post
from core.data.reading import read_posts
from core.data.splits import duplicates_among, group_split, read_splits
from core.data.texts import as_prose
from core.errors import DubioError
from tests.support import as_bytes, texture

LONG = "the quick brown fox jumps over a lazy dog near my old red barn"


def partition(groups):
    return sorted(np.flatnonzero(groups == group).tolist() for group in set(groups))


def test_tweets_become_prose():
    tweet = "RT @a_b: Tom &amp; Jerry’s #HappyDays 😍 @c http://t.co/x… mail a@b.c"
    assert as_prose(tweet) == "Tom & Jerry's Happy Days (smiling face with heart-eyes) @user mail a@b.c"


def test_retweets_and_near_copies_are_grouped_and_empty_texts_are_not():
    texts = [
        LONG,
        f"RT @x: {LONG.upper()} http://t.co/1",
        f"{LONG} today",
        "so good",
        "not so good",
        "",
        "",
        "http://a.b",
    ]
    assert partition(text_groups(texts)) == [[0, 1, 2], [3], [4], [5], [6], [7]]


def drawn(rng, vocabulary, fewest, most):
    return [f"w{word}" for word in rng.choice(vocabulary, rng.integers(fewest, most + 1), replace=False)]


def edited_copies(rng, count, fewest, most):
    originals = [drawn(rng, 20 * most, fewest, most) for _ in range(count // 8)]
    copies = (rng.permutation(originals[i % len(originals)]).tolist() for i in range(count))
    return [
        words[rng.integers(len(words) // 5 + 2) :] + drawn(rng, 20 * most, 0, len(words) // 5 + 1) for words in copies
    ]


def filled_in(rng, count, fewest, most):
    """One template, with some words of each post's own."""
    return [LONG.split() + [f"p{i}w{j}" for j in range(rng.integers(fewest, most + 1))] for i in range(count)]


def spun(rng, count, slots, choices):
    return [
        [f"s{slot}c{choice}" for slot, choice in enumerate(row)] for row in rng.integers(choices, size=(count, slots))
    ]


WORD_SETS = {
    "edited copies": lambda rng: edited_copies(rng, 600, 4, 30),
    "long edited copies": lambda rng: edited_copies(rng, 120, 100, 300),
    "few words in all": lambda rng: [drawn(rng, 18, 5, 12) for _ in range(600)],
    "a template filled in": lambda rng: filled_in(rng, 600, 1, 4),
    "a template with choices": lambda rng: spun(rng, 600, 10, 2) + spun(rng, 300, 19, 2),
}


@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize("kind", WORD_SETS)
def test_texts_are_grouped_as_comparing_all_pairs_would(monkeypatch, kind, eager):
    if eager:  # to cut buckets, and to work in portions
        monkeypatch.setattr(near_sets, "PAIRS_PER_ENTRY", 0)
        monkeypatch.setattr(near_sets, "AT_A_TIME", 2_000)
    texts = [" ".join(words) for words in WORD_SETS[kind](np.random.default_rng(0))]
    sets = [set(text.split()) for text in texts]
    shared, sizes = np.array([[len(a & b) for b in sets] for a in sets]), np.array(list(map(len, sets)))
    is_near = (shared >= 6) & (5 * shared >= 4 * (sizes[:, None] + sizes - shared))
    expected = connected_components(is_near | (np.array(texts)[:, None] == texts))[1]
    assert 1 < len(set(expected)) < len(texts)
    assert partition(text_groups(texts)) == partition(expected)


FLOODS = {
    "all near": lambda rng, count: filled_in(rng, count, 1, 1),
    "all just too far": lambda rng, count: filled_in(rng, count, 2, 2),
    "near only to the bare template": lambda rng, count: [*filled_in(rng, count, 2, 3), LONG.split()],
    "with choices": lambda rng, count: spun(rng, count, 10, 5),
}


@pytest.mark.parametrize("kind", FLOODS)
def test_a_flood_from_one_template_is_not_compared_in_all_pairs(monkeypatch, kind):
    compared, count_bits, count = [], np.bitwise_count, 20_000
    monkeypatch.setattr(np, "bitwise_count", lambda bits: compared.append(bits.size) or count_bits(bits))
    near_sets.near_set_groups(FLOODS[kind](np.random.default_rng(0), count))
    assert sum(compared) < 500 * count  # a twentieth of all pairs


@pytest.mark.parametrize("texts", [[], [""], ["too short"], [LONG]])
def test_texts_with_nothing_to_compare(texts):
    assert len(text_groups(texts)) == len(texts)


def test_resized_pictures_are_grouped_and_plain_ones_are_not():
    original = texture(1, size=(400, 300))
    files = [as_bytes(original), as_bytes(original.resize((200, 150)), "JPEG", quality=60), as_bytes(texture(2))]
    files += [as_bytes(Image.new("RGB", (9, 9), colour)) for colour in ("red", "blue")]
    prints = np.array([picture_print(Picture.of(file)) for file in files], dtype=np.uint64)
    assert partition(picture_groups(prints)) == [[0, 1], [2], [3], [4]]


def flips(rng, count, bits):
    return np.bitwise_xor.reduce(np.uint64(1) << rng.integers(64, size=(bits, count), dtype=np.uint64))


def anywhere(rng, count):
    return rng.integers(2**64, size=count, dtype=np.uint64)


HASHES = {
    "pairs at 4 and 5 bits": lambda rng: (
        np.tile(anywhere(rng, 300), 3)
        ^ np.concatenate([np.zeros(300, np.uint64), flips(rng, 300, 4), flips(rng, 300, 5)])
    ),
    "most bits shared": lambda rng: anywhere(rng, 1_500) >> np.uint64(38) | np.uint64(2**63),
    "variants of a few memes": lambda rng: rng.choice(anywhere(rng, 3), 1_500) ^ flips(rng, 1_500, 4),
    "repeats": lambda rng: rng.choice(anywhere(rng, 1) ^ flips(rng, 60, 4), 1_500),
}


@pytest.mark.parametrize("largest", [16, near_hashes.LARGEST_COMPARED])
@pytest.mark.parametrize("kind", HASHES)
def test_pictures_are_grouped_as_comparing_all_pairs_would(monkeypatch, kind, largest):
    monkeypatch.setattr(near_hashes, "LARGEST_COMPARED", largest)
    prints = HASHES[kind](np.random.default_rng(0))
    expected = connected_components(np.bitwise_count(prints[:, None] ^ prints) <= 4)[1]
    assert 1 < len(set(expected)) < len(prints)
    assert partition(picture_groups(prints)) == partition(expected)


def test_a_crowd_of_alike_hashes_is_not_compared_in_all_pairs(monkeypatch):
    compared, count_bits = [], np.bitwise_count
    monkeypatch.setattr(np, "bitwise_count", lambda bits: compared.append(bits.size) or count_bits(bits))
    prints = np.arange(50_000, dtype=np.uint64) + np.uint64(2**63)  # equal in 48 bits, and chained by single bits
    assert len(set(picture_groups(prints))) == 1
    assert sum(compared) < 5 * near_hashes.LARGEST_COMPARED * len(prints)  # a tenth of all pairs


def test_a_missing_picture_joins_no_others():
    assert partition(picture_groups(np.array([0, 0b1111, 0b11110000], dtype=np.uint64))) == [[0], [1], [2]]


def test_groups_join_through_either_modality():
    assert partition(joined(np.array([0, 0, 1, 2]), np.array([0, 1, 1, 2]))) == [[0, 1, 2], [3]]


def test_a_seen_post_matches_in_every_modality_that_both_have():
    picture, other, lone = (Picture.of(texture(seed, size=(400, 300))) for seed in (1, 2, 3))
    smaller, small_lone = (Picture.of(as_bytes(texture(seed, size=(200, 150)), "JPEG")) for seed in (1, 3))
    known = fingerprints([Post(text="hello", image=picture), Post(text="alone"), Post(image=lone)])
    whole = [("hello", smaller), ("alone", None), ("", small_lone)]
    known_in_part, part_of_known = [("alone", other), ("bye", small_lone)], [("hello", None), ("", smaller)]
    assert among([Post("1", *post) for post in whole + known_in_part + part_of_known], known).all()
    new = [("hello", other), ("bye", picture), ("bye", None), ("", other), ("", None)]
    assert not among([Post("1", *post) for post in new], known).any()


def test_a_stock_phrase_a_logo_a_link_or_a_blank_gives_no_other_post_away():
    logo, first, second = (Picture.of(texture(seed)) for seed in (1, 2, 3))
    blank = Picture.of(Image.new("RGB", (40, 40)))
    known = [("thanks", None), ("thanks", first), ("", logo), ("hello", logo), ("http://t.co/a", None), ("", blank)]
    asked = [("thanks", second), ("bye", logo), ("http://t.co/b", second), ("bye", blank)]
    prints = fingerprints([Post("1", *post) for post in known])
    assert not among([Post("1", *post) for post in asked], prints).any()
    assert among([Post("1", *post) for post in known], prints).all()


def test_beside_a_logo_and_a_stock_phrase_other_duplicates_still_stay_together():
    pairs = [
        ("thanks" if 10 <= number < 35 else f"post {number}", 0 if number < 30 else number) for number in range(40)
    ]
    pairs += [("another caption", 38), ("post 39", 99), ("thanks", 0)]
    posts = [Post("1", text, Picture.of(texture(seed))) for text, seed in pairs]
    groups = duplicates_among([post.text for post in posts], fingerprints(posts))
    assert groups[40:].tolist() == groups[[38, 39, 10]].tolist()
    assert len({*groups[:10], *groups[30:40]}) == 20


def test_text_prints_never_change():
    # Saved models hold these. From: printf 'good morning' | b2sum -l 64
    assert text_print("RT @a: Good  morning! http://t.co/x") == 0x9B46CB02A5A3EDE7


def test_dealing_keeps_groups_whole_and_shares_close():
    groups = np.concatenate([np.zeros(80, dtype=int), np.random.default_rng(0).integers(1, 700, 920)])
    parts = group_split(groups, (8, 1, 1), seed=3)
    assert all(len(set(parts[groups == group])) == 1 for group in set(groups))
    assert np.bincount(parts).tolist() == pytest.approx([800, 100, 100], abs=6)
    assert (parts == group_split(groups, (8, 1, 1), seed=3)).all() and (
        parts != group_split(groups, (8, 1, 1), seed=4)
    ).any()


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("id\np2\n", None),
        ("id\np0\n", "both the train and the test"),
        ("id\nzz\n", "such as 'zz'"),
        ("text\na\n", "no id"),
    ],
)
def test_split_files(tmp_path, table, test, cause):
    for name, content in {"train.json": '[{"id": "p0"}]', "dev.jsonl": '{"id": "p1"}', "test.csv": test}.items():
        (tmp_path / name).write_text(content)
    if cause:
        with pytest.raises(DubioError, match=cause):
            read_splits(tmp_path, read_posts(table))
    else:
        assert read_splits(tmp_path, read_posts(table)).tolist()[:4] == ["train", "dev", "test", ""]
