"""Speed of tokenizing one text with a fresh tokenizer, beside tokenizers and tiktoken."""

import argparse
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.timing import best_seconds, check, markdown_table
from bpecompress.tokenizers import Tokenizer
from bpecompress.tokenizers.unicode import unspell_bytes

GPT2 = "openai-community/gpt2"
MODELS = [GPT2, "google-bert/bert-base-uncased", "google-t5/t5-small"]
GPT2_PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"

Encode = Callable[[str], list[int]]


def keep_peers_to_one_thread() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def loaders(name: str) -> dict[str, Callable[[], Encode]]:
    import tiktoken
    import tokenizers
    from huggingface_hub import hf_hub_download

    path = hf_hub_download(name, "tokenizer.json")

    def reference() -> Encode:
        loaded = tokenizers.Tokenizer.from_file(path)
        loaded = loaded.compile() if hasattr(loaded, "compile") else loaded  # From version 1.0.
        return lambda text: loaded.encode(text).ids

    def openai() -> Encode:
        ranks = {unspell_bytes(token): n for token, n in Tokenizer.from_file(path).vocab.items()}
        encoding = tiktoken.Encoding(
            name, pat_str=GPT2_PATTERN, mergeable_ranks=ranks, special_tokens={}
        )
        return encoding.encode_ordinary

    return {
        "bpecompress": lambda: Tokenizer.from_file(path).encode,
        f"tokenizers {tokenizers.__version__}": reference,
        **({"tiktoken": openai} if name == GPT2 else {}),
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="the first 10 MB of each are used")


def run(args: argparse.Namespace) -> None:
    keep_peers_to_one_thread()
    for path in args.paths:
        text = path.read_bytes()[:10_000_000].decode("utf-8", "ignore")
        megabytes, rows = len(text.encode()) / 1e6, []
        for name in MODELS:
            peers = loaders(name)
            ours, *others = (load()(text) for load in peers.values())
            check(all(ids == ours for ids in others), f"the ids of {name} differ")
            seconds = best_seconds(
                {peer: partial(lambda encode, text: encode(text), text=text) for peer in peers},
                args.rounds,
                prepare=peers,
            )
            rows += [[f"{name}: {peer}", f"{megabytes / seconds[peer]:.1f}"] for peer in peers]
        print(markdown_table([repr(path.name), "MB/s"], rows), flush=True)
