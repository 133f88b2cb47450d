"""The components around each kind of trained model, as `tokenizer.json` spells them."""

from typing import Any

from bpecompress.tokenizers.decoding import LAST_SPACE
from bpecompress.tokenizers.stages import SPACED_WORDS

Json = dict[str, Any]


def _sequence(members: str, *parts: Json) -> Json:
    return {"type": "Sequence", members: list(parts)}


def _byte_level(use_regex: bool) -> Json:
    return {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": False,
        "use_regex": use_regex,
    }


def _split(pattern: Json, behavior: str) -> Json:
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}


def _replace(pattern: Json, content: str) -> Json:
    return {"type": "Replace", "pattern": pattern, "content": content}


BYTE_LEVEL = {"pre_tokenizer": _byte_level(use_regex=True), "decoder": _byte_level(use_regex=True)}

UNIGRAM = {
    "pre_tokenizer": _sequence(
        "pretokenizers", _split({"Regex": SPACED_WORDS}, "Isolated"), _byte_level(use_regex=False)
    ),
    "decoder": _byte_level(use_regex=False),
}

# The end-of-word symbol is a space: the one character that no word can contain.
END_OF_WORD = {
    "normalizer": _sequence(
        "normalizers",
        _replace({"Regex": r"\A\s+"}, ""),
        _replace({"Regex": r"\s{2,}|[^\S ]"}, " "),
        _replace({"Regex": r"(?<=\S)\z"}, " "),
    ),
    "pre_tokenizer": _split({"String": " "}, "MergedWithPrevious"),
    "decoder": _sequence(
        "decoders", {"type": "ByteFallback"}, {"type": "Fuse"}, _replace(LAST_SPACE, "")
    ),
}


def bert(lowercase: bool) -> Json:
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": lowercase,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    }


def document(components: Json, special_tokens: list[str], model: Json) -> Json:
    """Special tokens have the first ids."""
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {"id": number, "content": token, **flags, "special": True}
            for number, token in enumerate(special_tokens)
        ],
        **dict.fromkeys(("normalizer", "pre_tokenizer", "post_processor", "decoder")),
        **components,
        "model": model,
    }
