"""Trains a shared table: first its rules, then the codes for their symbols and for repeats."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import isqrt

from bpecompress import _envelope
from bpecompress._core.settings import TableSettings, WideSettings
from bpecompress._format import varint
from bpecompress._frames.levels import DEFAULT_LEVEL, LEVELS
from bpecompress.records._codec import Codec, read_varint
from bpecompress.records._fitting import Fit
from bpecompress.records.batch import Batch

_LITERALS = 256
_REPEAT_HEADS = 304
_RULES = WideSettings(
    step_permille=80, overlap_percent=0, least_count=2, least_saving=8, code_bonus=1, parses=2
)
_TOKENS_OF_STATE = 6000  # Each state takes some 300 bytes to store, which these must earn back.
_TOKENS_OF_SET = 40  # A sample with fewer gains less from a set than it takes to name one.
EFFORT = LEVELS[DEFAULT_LEVEL].table_codes


@dataclass(frozen=True)
class Plan:
    """How large a table may be, and how hard it is fitted."""

    most_groups: int = 320
    most_contexts: int = 16
    most_sets: int = 7
    rounds: int = 6
    parses: int = 2
    efforts: Sequence[TableSettings] = (EFFORT,)  # The samples are spelled with each in turn.


def train(samples: Batch, check: bool) -> bytes:
    """A stored table."""
    return seal(fit_codes(samples.learn(_RULES).table(), samples, Plan()), check)


def seal(fields: bytes, check: bool) -> bytes:
    return _envelope.seal("table", bytes([check]), fields, version=_envelope.SHARED_VERSION)


def fit_codes(rules: bytes, samples: Batch, plan: Plan) -> bytes:
    """All of a table's fields, of which `rules` are the first."""
    rule_count, _ = read_varint(rules, len(varint(_LITERALS)), 0)
    fit = Fit(samples.data, bytes(samples.offsets), _LITERALS + rule_count)
    # To begin with, the literals are one group and the rules another.
    lengths = bytes([11] * _REPEAT_HEADS + [2, 1])
    codes = _write_codes(lengths, [1] * _LITERALS + [2] * rule_count, bytes(len(lengths)), 1)
    for parse in range(plan.parses):
        uses = fit.parse(Codec(rules + codes, 0, effort=EFFORT), list(plan.efforts))
        # A record may hold bytes that no sample did, but an unused rule gets no code.
        symbols = [symbol for symbol, count in enumerate(uses) if count or symbol < _LITERALS]
        symbols.sort(key=uses.__getitem__, reverse=True)
        if parse == 0:
            context_count = _start(fit, samples, plan, symbols, uses)
        for _ in range(plan.rounds):
            bits = fit.choose_sets()
            fit.choose_contexts()
            groups = fit.choose_groups(symbols)
            _trace(parse, bits, groups, uses)
        for _ in range(2):
            groups = fit.choose_groups(symbols, _capacities(groups))
            _trace("fixed", fit.choose_sets(), groups, uses)
        codes = _write_codes(*fit.result(), context_count)
    return rules + codes


def _trace(parse, bits, groups, uses):
    import os, math
    if os.environ.get("TRACE"):
        print(parse, sum(uses), sum(m for m, u in groups), sum(m > 0 for m, u in groups), (bits + sum(u * (math.ceil(math.log2(m)) if parse == "fixed" else math.log2(m)) for m, u in groups if m)) // 8)


def _start(fit: Fit, samples: Batch, plan: Plan, symbols: list[int], uses: list[int]) -> int:
    """Group the symbols by their uses, and the samples by their sizes. Returns the contexts."""
    token_count = sum(uses)
    group_count = min(isqrt(token_count) // 4 * 2 + 2, plan.most_groups)
    state_count = token_count // _TOKENS_OF_STATE + 1
    context_count = min(state_count, plan.most_contexts)
    set_count = min(state_count // context_count, plan.most_sets)
    if token_count < _TOKENS_OF_SET * len(samples):
        set_count = 1
    groups = [0] * len(uses)
    weights = list(accumulate((isqrt(uses[symbol]) + 1 for symbol in symbols), initial=0))
    for symbol, weight in zip(symbols, weights, strict=False):
        groups[symbol] = 1 + weight * group_count // weights[-1]
    sets = [0] * len(samples)
    by_size = sorted(range(len(samples)), key=lambda n: samples.offsets[n + 1] - samples.offsets[n])
    for place, sample in enumerate(by_size):
        sets[sample] = place * set_count // len(samples)
    fit.start(groups, group_count, context_count, sets)
    return context_count


def _capacities(groups: list[tuple[int, int]]) -> list[int]:
    """A group's codes have one width, so round each to a power of two, with room for all."""
    capacities = [1 << max(members * 7 // 5, 1).bit_length() - 1 for members, _ in groups]
    while sum(capacities) < sum(members for members, _ in groups):
        capacities[min(range(len(groups)), key=lambda n: groups[n][1] / capacities[n] if groups[n][0] > capacities[n] else 1e18)] *= 2
    return capacities


def _write_codes(lengths: bytes, groups: list[int], contexts: bytes, context_count: int) -> bytes:
    group_count = len(contexts) - _REPEAT_HEADS
    set_count = len(lengths) // len(contexts) // context_count
    bits = _bits(groups, group_count.bit_length()) + _bits(contexts, (context_count - 1).bit_length())
    counts = b"".join(map(varint, (set_count, context_count, group_count)))
    return counts + _pack(_bits(lengths, 4)) + _pack(bits)


def _bits(numbers: Sequence[int], width: int) -> str:
    """In the order of a bit stream."""
    spellings = [f"{number:0{width}b}"[::-1][:width] for number in range(1 << width)]
    return "".join(map(spellings.__getitem__, numbers))


def _pack(bits: str) -> bytes:
    return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")
