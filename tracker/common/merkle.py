"""The hash tree of RFC 9162. A path shows that one leaf is under a root, and gives away none of the others."""

from collections.abc import Iterable, Iterator
from hashlib import sha256


class Tree:
    def __init__(self, leaves: Iterable[str]) -> None:
        level = [sha256(b"\0" + leaf.encode()).digest() for leaf in leaves] or [sha256().digest()]
        self._levels = [level]
        while len(level) > 1:
            paired = [
                sha256(b"\1" + left + right).digest() for left, right in zip(level[::2], level[1::2], strict=False)
            ]
            level = paired + level[2 * len(paired) :]
            self._levels.append(level)
        self.root = level[0].hex()

    def path(self, index: int) -> Iterator[tuple[str, str]]:
        """From the leaf upwards, each sibling's side and hash."""
        for level in self._levels:
            if (sibling := index ^ 1) < len(level):
                yield "left" if sibling < index else "right", level[sibling].hex()
            index //= 2
