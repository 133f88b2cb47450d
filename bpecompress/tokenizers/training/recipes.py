"""The components around each kind of trained model, as `tokenizer.json` spells them."""

from bpecompress.tokenizers.files.layouts import (
    GPT2_WORDS,
    added_token,
    byte_level,
    sequence,
    spaced_words_in_spelled_bytes,
    split,
)
from bpecompress.tokenizers.files.schema import Json
from bpecompress.tokenizers.output.decoding import LAST_SPACE
from bpecompress.tokenizers.text import scanners


def _replace(pattern: Json, content: str) -> Json:
    return {"type": "Replace", "pattern": pattern, "content": content}


UNIGRAM = {
    "normalizer": {"type": "ByteLevel"},
    "pre_tokenizer": spaced_words_in_spelled_bytes(),
    "decoder": byte_level(use_regex=False),
}

# The end-of-word symbol is a space: the one character that no word can contain.
END_OF_WORD = {
    "normalizer": sequence(
        "normalizers",
        _replace({"Regex": r"\A\s+"}, ""),
        _replace({"Regex": r"\s{2,}|[^\S ]"}, " "),
        _replace({"Regex": r"(?<=\S)\z"}, " "),
    ),
    "pre_tokenizer": split({"String": " "}, "MergedWithPrevious"),
    "decoder": sequence(
        "decoders", {"type": "ByteFallback"}, {"type": "Fuse"}, _replace(LAST_SPACE, "")
    ),
}


def byte_level_bpe(pattern: str) -> Json:
    """Text between the matches of `pattern` makes words too, so none is lost."""
    if not isinstance(pattern, str):
        raise TypeError(f"pattern must be a str, not {type(pattern).__name__}")
    source = scanners.compiled_spelling(pattern)
    if source is None:
        # It imports `regex`, which is slow to load and which the named patterns do not need.
        from bpecompress.tokenizers.training.expressions import portable

        source = portable(pattern)
    if source == GPT2_WORDS:
        return {"pre_tokenizer": byte_level(use_regex=True), "decoder": byte_level(use_regex=True)}
    stages = split({"Regex": source}), byte_level(use_regex=False)
    return {
        "pre_tokenizer": sequence("pretokenizers", *stages),
        "decoder": byte_level(use_regex=False),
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
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [added_token(*numbered) for numbered in enumerate(special_tokens)],
        **dict.fromkeys(("normalizer", "pre_tokenizer", "post_processor", "decoder")),
        **components,
        "model": model,
    }
