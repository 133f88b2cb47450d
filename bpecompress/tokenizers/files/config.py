"""`tokenizer_config.json`, from which `transformers` learns what each special token is for."""

import json
from collections.abc import Collection

from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.schema import Json

FILE_NAME = "tokenizer_config.json"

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


def read(content: bytes | None, where: object) -> Json:
    try:
        config = {} if content is None else json.loads(content)
    except ValueError as error:
        raise TokenizerError(f"{where} is not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise TokenizerError(f"{where} is not a JSON object")
    return config


def write(
    specials: Collection[str], chosen: Json, loaded: Json, present: Json, ending: str | None
) -> bytes:
    """`loaded` came with the tokenizer, `present` is in the folder, and `ending` ends the template.

    A role goes to the first special token that these name, in their order, or else by its name.
    """
    config = present | {"tokenizer_class": "PreTrainedTokenizerFast"} | loaded
    # `transformers` would take this older list of ids over that of tokenizer.json.
    config.pop("added_tokens_decoder", None)
    config.setdefault("clean_up_tokenization_spaces", False)
    claims = chosen, _roles_in(loaded), _roles_in(present), {"eos_token": ending}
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
