"""Speed of tokenizing with a fresh tokenizer, beside tokenizers and tiktoken."""

import argparse
import base64
import os
import re
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import best_seconds, check, markdown_table
from bpecompress.tokenizers import Tokenizer
from bpecompress.tokenizers.base.unicode import unspell_bytes

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
MODELS = {
    "GPT-2": GPT2,
    "BERT": BERT,
    "T5": "google-t5/t5-small",
    "ALBERT": "albert/albert-base-v2",
    "ModernBERT": "answerdotai/ModernBERT-base",
}
GPT2_PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
GPT4_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
SENTENCES = 10_000
LONGEST_ROW = 128

# For each of two contenders, ours first, a function that makes a fresh encoder.
Loaders = Mapping[str, Callable[[], Callable[[Any], Any]]]


def keep_peers_to_one_thread() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def model_loaders(name: str) -> Loaders:
    import tokenizers
    from huggingface_hub import hf_hub_download

    path = hf_hub_download(name, "tokenizer.json")

    def reference() -> Callable[[str], list[int]]:
        loaded = tokenizers.Tokenizer.from_file(path)
        loaded = loaded.compile() if hasattr(loaded, "compile") else loaded  # From version 1.0.
        return lambda text: loaded.encode(text).ids

    return {
        "bpecompress": lambda: Tokenizer.from_file(path).encode,
        f"tokenizers {tokenizers.__version__}": reference,
    }


def rank_loaders(path: Path, pattern: str) -> Loaders:
    """Writes GPT-2's vocabulary to `path` as a rank file."""
    import tiktoken

    vocab = Tokenizer.from_pretrained(GPT2).vocab
    ranks = {unspell_bytes(token): n for token, n in vocab.items() if token != "<|endoftext|>"}
    path.write_bytes(b"".join(b"%b %d\n" % (base64.b64encode(t), n) for t, n in ranks.items()))
    theirs = partial(tiktoken.Encoding, "", pat_str=pattern, mergeable_ranks=ranks)
    return {
        "bpecompress": lambda: Tokenizer.from_tiktoken(path, pattern, {}).encode,
        "tiktoken": lambda: theirs(special_tokens={}).encode_ordinary,
    }


def batch_loaders() -> Loaders:
    """Both cut and pad. The peer's time is that of its batch call alone, with no lists made."""
    import tokenizers

    def reference() -> Callable[[list[str]], Any]:
        loaded = tokenizers.Tokenizer.from_pretrained(BERT)
        if hasattr(loaded, "compile"):
            loaded.padding = tokenizers.Padding()
            loaded.truncation = tokenizers.Truncation(max_length=LONGEST_ROW)
            return loaded.compile().encode_batch  # type: ignore[no-any-return]
        loaded.enable_padding()
        loaded.enable_truncation(LONGEST_ROW)
        return loaded.encode_batch_fast  # type: ignore[no-any-return]

    return {
        "bpecompress": lambda: partial(
            Tokenizer.from_pretrained(BERT).prepare, max_length=LONGEST_ROW
        ),
        f"tokenizers {tokenizers.__version__}": reference,
    }


def race(job: str, loaders: Loaders, given: str | list[str], rounds: int) -> list[str]:
    ours, theirs = (load()(given) for load in loaders.values())
    if isinstance(given, list):
        ours, theirs = np.asarray(ours["input_ids"]).tolist(), [row.ids for row in theirs]
    check(ours == theirs, f"the ids of {job} differ")
    del ours, theirs
    jobs = dict.fromkeys(loaders, lambda encode: encode(given))
    our_seconds, their_seconds = best_seconds(jobs, rounds, prepare=loaders).values()
    megabytes = len("".join(given).encode()) / 1e6
    return [
        f"{job}, beside {list(loaders)[1]}",
        f"{megabytes / our_seconds:.1f}",
        f"{megabytes / their_seconds:.1f}",
        f"{their_seconds / our_seconds:.2f}",
    ]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="the first 10 MB of each are used")


def run(args: argparse.Namespace) -> None:
    keep_peers_to_one_thread()
    with tempfile.TemporaryDirectory() as folder:
        jobs = {job: model_loaders(name) for job, name in MODELS.items()}
        jobs["Rank file"] = rank_loaders(Path(folder, "ranks.tiktoken"), GPT4_PATTERN)
        for path in args.paths:
            text = path.read_bytes()[:10_000_000].decode("utf-8", "ignore")
            sentences = re.split(r"(?<=[.!?]) |(?<=。)", " ".join(text.split()))[:SENTENCES]
            rows = [race(job, loaders, text, args.rounds) for job, loaders in jobs.items()]
            rows.append(race("prepare", batch_loaders(), sentences, args.rounds))
            print(
                markdown_table([repr(path.name), "Our MB/s", "Theirs", "Ratio"], rows), flush=True
            )
