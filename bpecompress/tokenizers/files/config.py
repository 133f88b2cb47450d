"""`tokenizer_config.json`, from which `transformers` learns what each special token is for."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.schema import Json

FILE_NAME = "tokenizer_config.json"
# `transformers` lets this older file overrule a config that does not list the added tokens.
OLD_ROLES_NAME = "special_tokens_map.json"
_ADDED_TOKENS = "added_tokens_decoder"

# The names that give a token its role, best first, without their brackets and underscores.
_USUAL_NAMES = {
    "bos_token": ("bos", "s", "beginoftext", "startoftext"),
    "eos_token": ("eos", "/s", "endoftext", "end"),
    "pad_token": ("pad", "padding"),
    "unk_token": ("unk",),
    "cls_token": ("cls",),
    "sep_token": ("sep",),
    "mask_token": ("mask",),
}
_DECORATION = str.maketrans("", "", "<>[]|_")


class Tokens(NamedTuple):
    """What a config needs to know of its tokenizer."""

    added: list[Json]  # Each has its id, its content and its flags.
    ending: str | None  # This ends the template.
    chosen: dict[str, str]  # The caller gave these roles.


def read(files: Mapping[str, bytes], where: str) -> Json:
    """The settings that `transformers` would take from a folder. `where` goes before a name."""
    config = _parse(files, FILE_NAME, where)
    return config if _ADDED_TOKENS in config else config | _parse(files, OLD_ROLES_NAME, where)


def _parse(files: Mapping[str, bytes], name: str, where: str) -> Json:
    try:
        settings = json.loads(files.get(name, b"{}"))
    except (ValueError, RecursionError) as error:
        raise TokenizerError(f"{where}{name} is not valid JSON: {error}") from None
    if not isinstance(settings, dict):
        raise TokenizerError(f"{where}{name} is not a JSON object")
    return settings


def write(tokens: Tokens, loaded: Json, present: Json) -> bytes:
    """`loaded` came with the tokenizer, and `present` is in the folder.

    A role goes to the first special token that the caller, these two or the template names, or
    else by its name.
    """
    specials = [token["content"] for token in tokens.added if token["special"]]
    config = present | {"tokenizer_class": "PreTrainedTokenizerFast"} | loaded
    config = _naming_only({token["content"] for token in tokens.added}, config)
    # With this list, `transformers` ignores any older files of tokens that the folder has.
    listed = config[_ADDED_TOKENS] = {}
    for entry in map(dict, tokens.added):
        listed.setdefault(entry.pop("id"), entry)  # Of tokens that share an id, the first counts.
    config.setdefault("clean_up_tokenization_spaces", False)
    claims = tokens.chosen, _roles_in(loaded), _roles_in(present), {"eos_token": tokens.ending}
    by_name = {token.translate(_DECORATION).lower(): token for token in specials}
    for role, names in _USUAL_NAMES.items():
        config.pop(role, None)
        candidates = [*(claim.get(role) for claim in claims), *map(by_name.get, names)]
        if role == "pad_token":
            candidates.append(config.get("eos_token"))  # The attention mask hides it.
        if token := next((token for token in candidates if token in specials), None):
            config[role] = token
    if "cls_token" in config and "bos_token" not in config:
        config.setdefault("model_input_names", ["input_ids", "token_type_ids", "attention_mask"])
    return (json.dumps(config, indent=2) + "\n").encode()


def _naming_only(known: Collection[str], config: Json) -> Json:
    """`transformers` would give any other token that is named an id beyond the vocabulary."""
    kept: Json = {}
    for key, value in config.items():
        if key.endswith("_special_tokens") and isinstance(value, list):
            kept[key] = [token for token in map(_content, value) if token in known]
        elif key.endswith("_special_tokens") and isinstance(value, dict):
            kept[key] = _naming_only(known, value)
        elif not key.endswith("_token") or _content(value) is None:
            kept[key] = value
        elif _content(value) in known:
            kept[key] = _content(value)
    return kept


def _roles_in(config: Json) -> Json:
    """An end token that also pads only stands in, and gives way to a real padding token."""
    roles = {role: _content(config.get(role)) for role in _USUAL_NAMES}
    if roles["pad_token"] == roles["eos_token"]:
        del roles["pad_token"]
    return roles


def _content(token: object) -> str | None:
    """Older files give a token as an object."""
    token = token.get("content") if isinstance(token, dict) else token
    return token if isinstance(token, str) else None
