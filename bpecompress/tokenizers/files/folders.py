"""A tokenizer as a folder, on the disk or on the Hugging Face Hub."""

import os
from contextlib import suppress
from pathlib import Path

from bpecompress.tokenizers.files import config

FILE_NAME = "tokenizer.json"


def names_a_folder(path: str | os.PathLike[str]) -> bool:
    return os.path.isdir(path) or not os.path.basename(path)


def fetch(name: str | os.PathLike[str], revision: str | None) -> tuple[Path, bytes | None]:
    """The path of the `tokenizer.json`, and the content of its config, if there is one."""
    if isinstance(name, os.PathLike) or os.path.isdir(name):
        return Path(name, FILE_NAME), config_in(name)
    try:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError
    except ImportError as error:
        raise ImportError("loading by name needs: pip install 'bpecompress[hub]'") from error
    path = Path(hf_hub_download(name, FILE_NAME, revision=revision))
    with suppress(EntryNotFoundError):
        hf_hub_download(name, config.FILE_NAME, revision=revision)
    return path, config_in(path.parent)


def config_in(folder: str | os.PathLike[str]) -> bytes | None:
    path = Path(folder, config.FILE_NAME)
    return path.read_bytes() if path.exists() else None
