"""The order of points that will run whatever the results."""

import heapq
from collections.abc import Iterable

from zsda_tune.costs import Costs, Part
from zsda_tune.space import Point

Queued = tuple[int, int, Point]  # minus the stages that it lacked when last looked at, and its place in the list


class Schedule:
    """Points that lack the most stages go first, so that new prefixes start early and siblings fill the end.

    A point is held back while another trial computes a stage of its own, unless nothing else is left.
    """

    def __init__(self, costs: Costs, points: Iterable[Point]) -> None:
        self.costs = costs
        self._ready: list[Queued] = sorted((-len(costs.missing(p)), place, p) for place, p in enumerate(points))
        self._held: dict[Part, list[Queued]] = {}

    def take(self) -> Point | None:
        for part in [part for part in self._held if not self.costs.is_under_way(part)]:
            for queued in self._held.pop(part):
                heapq.heappush(self._ready, queued)
        while self._ready:
            lack, place, point = queued = heapq.heappop(self._ready)
            if obstacles := self.costs.obstacles(point):
                self._held.setdefault(obstacles[-1], []).append(queued)
            elif (now := -len(self.costs.missing(point))) > lack:
                heapq.heappush(self._ready, (now, place, point))
            else:
                return point
        return self._take_held() if self._held else None

    def _take_held(self) -> Point:
        """In turn from the stages that hold them up, starting with the one that has done so longest."""
        first, *others = self._held.pop(part := next(iter(self._held)))
        if others:
            self._held[part] = others
        return first[2]
