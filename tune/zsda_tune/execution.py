"""Runs one trial's graphs in this process, and turns its progress into events."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from zsda.errors import InputError
from zsda.pipeline.graph import Graph, Node
from zsda.pipeline.runner import Observer, Outcome, metrics_of
from zsda_tune.events import Event, Logged, RunFinished, Stored, Working
from zsda_tune.home import redact
from zsda_tune.trial import Run

MAX_ERROR_LENGTH = 500


def describe(error: BaseException) -> str:
    """One line: what went wrong, and in which stage."""
    text = " ".join(str(error).split())[:MAX_ERROR_LENGTH]
    if not isinstance(error, InputError):
        text = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return redact(" ".join([text, *(f"({note})" for note in getattr(error, "__notes__", ()))]))


class Account(Observer):
    """Keeps the account of a trial's runs as they go, so that a failed trial has one too."""

    def __init__(self, graphs: Sequence[Graph], send: Callable[[Event], None], say: Callable[[str], None]) -> None:
        self.graphs, self.send, self.say = graphs, send, say
        self.runs: list[Run] = [{"task": g.task, "seed": g.seed, "metrics": {}, "stages": {}} for g in graphs]
        self.waited = 0.0
        self.is_reading_data = False
        self._positions = {id(graph): position for position, graph in enumerate(graphs)}
        self._outcomes: list[dict[str, Outcome]] = [{} for _ in graphs]
        self._reported = 0
        self._left = Counter(name for graph in graphs for name in graph.nodes)

    def started(self, graph: Graph, node: Node) -> None:
        self.is_reading_data = node.is_data
        self.send(Working(self._positions[id(graph)], node.name))

    def logged(self, graph: Graph, node: Node, step: int, values: dict[str, float]) -> None:
        self.send(Logged(self._positions[id(graph)], node.name, step, values))

    def waiting(self, graph: Graph, node: Node, seconds: float) -> None:
        self.waited += seconds
        self.send(Working(self._positions[id(graph)], node.name, waiting=True))

    def finished(self, graph: Graph, node: Node, outcome: Outcome) -> None:
        position, entry = self._positions[id(graph)], outcome.entry
        outcomes, run = self._outcomes[position], self.runs[position]
        outcomes[node.name] = outcome
        run["stages"][node.name] = {
            "key": entry.key,
            "address": entry.address,
            "digest": entry.digest,
            "seconds": round(entry.seconds, 4),
            "reused": outcome.reused,
            "ended": round(time.time(), 3),
        }
        run["metrics"] = metrics_of({name: outcomes[name] for name in graph.nodes if name in outcomes})
        where = f" [{graph.task}, seed {graph.seed}]" if len(self.graphs) > 1 else ""
        self.say(f"{node.name}{where}: " + ("reused" if outcome.reused else f"computed in {entry.seconds:.1f} s"))
        self._left[node.name] -= 1
        if not self._left[node.name]:
            self.send(Stored(node.name))
        while self._reported < len(self.graphs) and self._is_whole(self._reported):
            self.send(RunFinished(self._reported, self.runs[self._reported]["metrics"]))
            self._reported += 1

    def _is_whole(self, position: int) -> bool:
        return len(self._outcomes[position]) == len(self.graphs[position].nodes)
