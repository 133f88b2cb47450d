"""Trains a shared table: first its rules, then the codes for their symbols and for repeats."""

from collections.abc import Sequence
from itertools import accumulate
from math import isqrt
from typing import NamedTuple

from bpecompress import _envelope
from bpecompress._core.settings import TableSettings, WideSettings
from bpecompress._format import varint
from bpecompress._frames.levels import DEFAULT_LEVEL, TABLE_SETTINGS
from bpecompress.records._codec import Codec, read_varint
from bpecompress.records._fitting import REPEAT_HEAD_COUNT, Fit
from bpecompress.records.batch import Batch

_LITERALS = 256
_TOKENS_OF_STATE = 6000  # Each state takes some 300 bytes to store, which these must earn back.
_TOKENS_OF_SET = 40  # A sample with fewer gains less from a set than it takes to name one.


class Plan(NamedTuple):
    """How large a table may be, and how hard it is fitted."""

    # A rule with fewer uses mostly spells out what only the samples hold, and a short stretch that
    # recurs is a repeat anyway.
    least_uses: int = 5
    least_saving: int = 64  # In bits, over all the samples.
    longest_symbol: int = 255
    most_groups: int = 200
    # More states make records a little smaller, but they no longer fit the cache in decoding.
    most_states: int = 12
    most_sets: int = 3
    rounds: int = 6
    levels: Sequence[int] = (DEFAULT_LEVEL,)  # The samples are spelled at each in turn.


def train(for_rules: Batch, for_codes: Batch, plan: Plan, check: bool) -> bytes:
    """A stored table. As a rule, both batches are the same samples."""
    settings = WideSettings(
        step_permille=80,
        overlap_percent=0,
        least_count=plan.least_uses,
        least_saving=plan.least_saving,
        code_bonus=1,
        parses=2,
    )
    rules = for_rules.learn(settings, plan.longest_symbol).table()
    fields = bytes([check]), rules, _fit_codes(rules, for_codes, plan)
    return _envelope.seal("table", *fields, version=_envelope.SHARED_VERSION)


def _fit_codes(rules: bytes, samples: Batch, plan: Plan) -> bytes:
    """The codes decide how samples are spelled, so the samples are spelled and fitted twice."""
    rule_count, _ = read_varint(rules, len(varint(_LITERALS)), 0)
    fit = Fit(samples.data, bytes(samples.offsets), _LITERALS + rule_count)
    efforts: list[TableSettings] = [TABLE_SETTINGS[level] for level in plan.levels]
    # To begin with, the literals are one group and the rules another.
    lengths = bytes([11] * REPEAT_HEAD_COUNT + [2, 1])
    codes = _write_codes(lengths, [1] * _LITERALS + [2] * rule_count, bytes(len(lengths)), 1)
    for is_first in True, False:
        uses = fit.parse(Codec(rules + codes, 0, effort=efforts[0]), efforts)
        if is_first:
            # A record may hold bytes that no sample did, but an unused rule gets no code.
            symbols = [symbol for symbol, count in enumerate(uses) if count or symbol < _LITERALS]
            symbols.sort(key=uses.__getitem__, reverse=True)
            _start(fit, samples, plan, symbols, uses)
        for _ in range(plan.rounds):
            fit.choose_sets()
            fit.choose_contexts()
            groups = fit.choose_groups(symbols)
        for _ in range(2):
            groups = fit.choose_groups(symbols, _capacities(groups))
            fit.choose_sets()
        codes = _write_codes(*fit.result())
    return codes


def _start(fit: Fit, samples: Batch, plan: Plan, symbols: list[int], uses: list[int]) -> None:
    """Group the symbols by their uses, and the samples by their sizes."""
    token_count = sum(uses)
    group_count = min(isqrt(token_count) // 4 * 2 + 2, plan.most_groups)
    state_count = min(token_count // _TOKENS_OF_STATE + 1, plan.most_states)
    has_sets = token_count >= _TOKENS_OF_SET * len(samples)
    set_count = min(state_count // 3 + 1, plan.most_sets) if has_sets else 1
    groups = [0] * len(uses)
    weights = list(accumulate((isqrt(uses[symbol]) + 1 for symbol in symbols), initial=0))
    for symbol, weight in zip(symbols, weights, strict=False):
        groups[symbol] = 1 + weight * group_count // weights[-1]
    sets, offsets = [0] * len(samples), samples.offsets
    by_size = sorted(range(len(samples)), key=lambda sample: offsets[sample + 1] - offsets[sample])
    for place, sample in enumerate(by_size):
        sets[sample] = place * set_count // len(samples)
    fit.start(groups, group_count, state_count // set_count, sets)


def _capacities(groups: list[tuple[int, int]]) -> list[int]:
    """A group's codes have one width, so its room is the power of two nearest to its members.

    If the room does not then suffice, the least used groups are rounded up instead.
    """
    capacities = [1 << max(members * 7 // 5, 1).bit_length() - 1 for members, _ in groups]
    missing = sum(members for members, _ in groups) - sum(capacities)
    for group in sorted(range(len(groups)), key=lambda group: groups[group][1] / capacities[group]):
        if missing > 0 and groups[group][0] > capacities[group]:
            missing -= capacities[group]
            capacities[group] *= 2
    return capacities


def _write_codes(lengths: bytes, groups: list[int], contexts: bytes, context_count: int) -> bytes:
    group_count = len(contexts) - REPEAT_HEAD_COUNT
    counts = len(lengths) // len(contexts) // context_count, context_count, group_count
    bits = _bits(groups, most=group_count) + _bits(contexts, most=context_count - 1)
    return b"".join(map(varint, counts)) + _pack(_bits(lengths, most=15)) + _pack(bits)


def _bits(numbers: Sequence[int], most: int) -> str:
    """In the order of a bit stream, each as wide as `most`."""
    width = most.bit_length()
    spellings = [f"{number:0{width}b}"[::-1][:width] for number in range(most + 1)]
    return "".join(map(spellings.__getitem__, numbers))


def _pack(bits: str) -> bytes:
    return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")
