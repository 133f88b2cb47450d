from bpecompress._errors import BPEError


class TokenizerError(BPEError, ValueError):
    """A tokenizer file is invalid or unsupported, or a text or an id cannot be handled."""

    __module__ = "bpecompress.tokenizers"
