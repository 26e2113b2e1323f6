"""Orders entries that refer to each other."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

_K = TypeVar("_K", bound=Hashable)


def dependencies_first(needs: Mapping[_K, Iterable[_K]], on_cycle: Callable[[list[_K]], None]) -> list[_K]:
    """The keys in their own order, except that each comes after those that it needs."""
    done: dict[_K, None] = {}
    for start in needs:
        trail = {start: iter(needs[start])} if start not in done else {}
        while trail:
            current = next(reversed(trail))
            needed = next(trail[current], None)
            if needed is None:
                del trail[current]
                done[current] = None
            elif needed in trail:
                path = list(trail)
                on_cycle([*path[path.index(needed) :], needed])
            elif needed in needs and needed not in done:
                trail[needed] = iter(needs[needed])
    return list(done)
