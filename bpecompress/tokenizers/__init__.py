"""Subword tokenizers: train and run BPE, WordPiece and Unigram, in Hugging Face's file format."""

from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.output.decoding import StreamDecoder
from bpecompress.tokenizers.tokenizer import Tokenizer
from bpecompress.tokenizers.training import Merge, train

__all__ = ["Merge", "StreamDecoder", "Tokenizer", "TokenizerError", "train"]
