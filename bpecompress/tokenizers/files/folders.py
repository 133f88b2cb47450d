"""A tokenizer as a folder, on the disk or on the Hugging Face Hub."""

import os
from contextlib import suppress
from pathlib import Path

from bpecompress.tokenizers.files import config

FILE_NAME = "tokenizer.json"
CHAT_TEMPLATE = "chat_template.jinja"
_NAMED_CHAT_TEMPLATES = "additional_chat_templates/*.jinja"
_COMPANION_NAMES = config.FILE_NAME, config.OLD_ROLES_NAME, CHAT_TEMPLATE

# The content of the other files that `transformers` reads, by their paths within the folder.
Companions = dict[str, bytes]


def names_a_folder(path: str | os.PathLike[str]) -> bool:
    return os.path.isdir(path) or not os.path.basename(path)


def fetch(name: str | os.PathLike[str], revision: str | None) -> Path:
    """The local folder that has the tokenizer's files."""
    if isinstance(name, os.PathLike) or os.path.isdir(name):
        return Path(name)
    try:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError
    except ImportError as error:
        raise ImportError("loading by name needs: pip install 'bpecompress[hub]'") from error
    path = Path(hf_hub_download(name, FILE_NAME, revision=revision))
    for companion in _COMPANION_NAMES:
        with suppress(EntryNotFoundError):
            hf_hub_download(name, companion, revision=revision)
    return path.parent


def companions_in(folder: Path) -> Companions:
    paths = [*map(folder.joinpath, _COMPANION_NAMES), *folder.glob(_NAMED_CHAT_TEMPLATES)]
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if p.exists()}
