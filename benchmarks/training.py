"""Time and quality of training 16,000 tokens, beside rustbpe, tokenizers 0.23 and sentencepiece."""

import argparse
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.encoding import GPT2_PATTERN, keep_peers_to_one_thread
from benchmarks.timing import best_seconds, markdown_table
from bpecompress.tokenizers import train

VOCAB_SIZE = 16_000
Encode = Callable[[str], list[int]]


def ours(texts: list[str], **options: str) -> Encode:
    return train(texts, vocab_size=VOCAB_SIZE, progress=False, **options).encode


def rust(texts: list[str]) -> Encode:
    import rustbpe

    tokenizer = rustbpe.Tokenizer()
    tokenizer.train_from_iterator(iter(texts), VOCAB_SIZE, pattern=GPT2_PATTERN)
    return tokenizer.encode


def hugging_face(texts: list[str]) -> Encode:
    import tokenizers

    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    trainer = tokenizers.trainers.WordPieceTrainer(
        vocab_size=VOCAB_SIZE, special_tokens=["[UNK]"], show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return lambda text: tokenizer.encode(text).ids


def google(texts: list[str]) -> Encode:
    """Set to do what ours does: split at spaces only, change nothing, and lose nothing."""
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=VOCAB_SIZE,
        normalization_rule_name="identity",
        split_by_unicode_script=False,
        split_by_number=False,
        character_coverage=1.0,
        byte_fallback=True,
        num_threads=1,
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode


def single_spaced(lines: list[str]) -> list[str]:
    """sentencepiece drops all other whitespace, so for Unigram nobody gets any."""
    return [" " + " ".join(line.split()) for line in lines if line.split()]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="of up to 12 MB, a sixth is held out")


def run(args: argparse.Namespace) -> None:
    keep_peers_to_one_thread()
    for path in args.paths:
        data = path.read_bytes()[:12_000_000]
        cut = len(data) * 5 // 6
        text, held_out = (part.decode("utf-8", "ignore") for part in (data[:cut], data[cut:]))
        plain = text.splitlines(keepends=True), held_out
        spaced = single_spaced(plain[0]), single_spaced([held_out])[0]
        jobs = {
            "BPE: bpecompress": (ours, *plain),
            "BPE: rustbpe": (rust, *plain),
            "WordPiece, likelihood: bpecompress": (partial(ours, model="wordpiece"), *plain),
            "WordPiece, frequency: bpecompress": (
                partial(ours, model="wordpiece", score="frequency"),
                *plain,
            ),
            "WordPiece, frequency: tokenizers": (hugging_face, *plain),
            "Unigram: bpecompress": (partial(ours, model="unigram"), *spaced),
            "Unigram: sentencepiece": (google, *spaced),
        }
        counts = {name: len(learn(texts)(rest)) for name, (learn, texts, rest) in jobs.items()}
        seconds = best_seconds({name: partial(*job[:2]) for name, job in jobs.items()}, args.rounds)
        rows = [[name, f"{seconds[name]:.2f}", f"{counts[name]:,}"] for name in jobs]
        print(markdown_table([repr(path.name), "Seconds", "Held-out tokens"], rows), flush=True)
