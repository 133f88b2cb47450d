"""What recovery reports, and the bound on the zeros that stand for lost content."""

from typing import NamedTuple

# All holes together are at most this, plus the most that our encoder packs into the damaged bytes.
_HOLE_FLOOR = 64 << 20
_HOLE_FACTOR = 1 << 14


class Damage(NamedTuple):
    start: int  # This and `end` are offsets in the input.
    end: int
    hole: int  # So many bytes of content are to be left as zeros.
    exact: bool  # If this is false, more or less than `hole` may have been lost.
    # A frame that starts here was skipped only because it might be a nested one.
    doubtful: int | None = None
    is_copy: bool = False  # The input here is intact, but it copies content that was lost.


class HoleAllowance:
    """How many more zeros may stand for lost content, so that false headers cannot fill a disk."""

    def __init__(self) -> None:
        self._left = _HOLE_FLOOR

    def limit(self, damage: Damage, damaged_size: int) -> Damage:
        """Add what `damaged_size` bytes of input could have held, and take out the hole."""
        if damage.is_copy:  # An intact file could have as much content.
            return damage
        self._left += _HOLE_FACTOR * damaged_size
        if damage.hole > self._left:
            damage = damage._replace(hole=self._left, exact=False)
        self._left -= damage.hole
        return damage
