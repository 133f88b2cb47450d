"""Saves a tokenizer as one file, or as a folder for `transformers`."""

import os
from pathlib import Path
from typing import Any

from bpecompress._files.atomic import saved_file
from bpecompress._permissions import Permissions
from bpecompress.tokenizers.files import config, folders


def save(
    path: str | os.PathLike[str],
    json_text: str,
    loaded: folders.Companions,
    tokens: config.Tokens,
    barriers: list[Permissions] | None,
) -> None:
    """`loaded` came with the tokenizer. Nothing is written until every file has been worked out."""
    if folders.names_a_folder(path):
        named = {folders.FILE_NAME: json_text.encode(), **_companions(Path(path), loaded, tokens)}
        files = {Path(path, name): content for name, content in named.items()}
        for each in files:
            each.parent.mkdir(parents=True, exist_ok=True)
    elif tokens.chosen:
        raise ValueError("only a folder keeps eos_token and pad_token; end the path in /")
    else:
        files = {Path(path): json_text.encode()}
    for each, content in files.items():
        with saved_file(each, barriers) as file:
            file.write(content)


def _companions(
    folder: Path, loaded: folders.Companions, tokens: config.Tokens
) -> folders.Companions:
    present = folders.companions_in(folder)
    settings = config.read(loaded, "this tokenizer's ")
    files = {name: content for name, content in loaded.items() if name.endswith(".jinja")}
    # `transformers` takes the file before the config, so the folder's must not outlast ours.
    if folders.CHAT_TEMPLATE in present and isinstance(text := _default_template(settings), str):
        files.setdefault(folders.CHAT_TEMPLATE, text.encode())
    present_settings = config.read(present, os.path.join(folder, ""))
    return files | {config.FILE_NAME: config.write(tokens, settings, present_settings)}


def _default_template(settings: dict[str, Any]) -> object:
    """A config has one chat template, or a list of named ones."""
    match settings.get("chat_template"):
        case list(named):
            defaults = (t for t in named if isinstance(t, dict) and t.get("name") == "default")
            return next(defaults, {}).get("template")
        case single:
            return single
