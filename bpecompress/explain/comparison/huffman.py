"""Huffman coding: a byte's code is its path in a tree, where frequent bytes are near the root.

The table is the tree, root first: 1 and a byte for a leaf, or 0 and the two branches for a fork.
"""

import heapq
from collections import Counter
from typing import TypeAlias

from bpecompress.explain.comparison.bits import BitReader, Encoding, Token, to_bits

KEY = "a byte's path in the tree, which is the table"
Tree: TypeAlias = "int | tuple[Tree, Tree]"


def encode(data: bytes) -> Encoding:
    if not data:
        return Encoding([])
    tree = _grow(Counter(data))
    token_of = {value: Token(bytes([value]), path, path) for value, path in _paths(tree).items()}
    return Encoding([token_of[value] for value in data], _write_tree(tree))


def decode(bits: str) -> bytes:
    if not bits:
        return b""
    reader, data = BitReader(bits), bytearray()
    tree = _read_tree(reader)
    while reader.has_more:
        node = tree
        while isinstance(node, tuple):
            node = node[reader.read(1)]
        data.append(node)
    return bytes(data)


def _grow(counts: Counter[int]) -> Tree:
    """Join the two rarest trees until one is left. A tie goes to the one with the lowest byte."""
    forest: list[tuple[int, int, Tree]] = sorted((n, value, value) for value, n in counts.items())
    while len(forest) > 1:
        left_count, left_lowest, left = heapq.heappop(forest)
        right_count, right_lowest, right = heapq.heappop(forest)
        lowest = min(left_lowest, right_lowest)
        heapq.heappush(forest, (left_count + right_count, lowest, (left, right)))
    _, _, tree = forest[0]
    # A lone leaf would have a path of no bits, and a reader could not count those.
    return tree if isinstance(tree, tuple) else (tree, tree)


def _paths(tree: Tree, path: str = "") -> dict[int, str]:
    if isinstance(tree, int):
        return {tree: path}
    return _paths(tree[0], path + "0") | _paths(tree[1], path + "1")


def _write_tree(tree: Tree) -> str:
    if isinstance(tree, int):
        return "1" + to_bits(tree)
    return "0" + _write_tree(tree[0]) + _write_tree(tree[1])


def _read_tree(reader: BitReader) -> Tree:
    is_leaf = reader.read(1)
    return reader.read() if is_leaf else (_read_tree(reader), _read_tree(reader))
