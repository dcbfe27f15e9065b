"""Runs graphs against the store: reuses what is there, and computes each missing result once."""

import random
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from zsda.errors import InputError
from zsda.pipeline import locks
from zsda.pipeline.compute import Runtime, compute
from zsda.pipeline.graph import Graph, Node
from zsda.pipeline.store import DamagedError, Entry, Store, address_of

_MAX_REPAIRS = 20


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    reused: bool


class Observer:
    """Hears of a run's progress. An exception from one of these ends the run."""

    def started(self, graph: Graph, node: Node) -> None: ...
    def logged(self, graph: Graph, node: Node, step: int, values: dict[str, float]) -> None: ...
    def waiting(self, graph: Graph, node: Node, seconds: float) -> None: ...
    def finished(self, graph: Graph, node: Node, outcome: Outcome) -> None: ...


def run_graphs(
    graphs: Sequence[Graph],
    store: Store,
    runtime: Runtime,
    observer: Observer | None = None,
    first: Container[str] = (),
) -> list[dict[str, Outcome]]:
    """The outcome of every stage of every graph. The stages named in `first` go before their graph's others."""
    run = _Run(store, runtime, observer or Observer())
    for _ in range(_MAX_REPAIRS):
        try:
            return run.all(graphs, first)
        except DamagedError:
            continue  # The damaged result is gone. Its successor may differ, so look everything up again.
    raise DamagedError("the store keeps returning other bytes than were written to it")


def stored(graph: Graph, store: Store) -> dict[str, Entry]:
    """The entries that a run of `graph` would reuse."""
    found: dict[str, Entry] = {}
    for node in graph.nodes.values():
        if all(name in found for name in node.inputs.values()):
            digests = {argument: found[name].digest for argument, name in node.inputs.items()}
            if entry := store.entry(address_of(node.key, digests)):
                found[node.name] = entry
    return found


def metrics_of(outcomes: Mapping[str, Outcome]) -> dict[str, float]:
    """The metrics of one graph. Where two stages report one name, the earlier becomes `STAGE.NAME`."""
    metrics: dict[str, float] = {}
    owners: dict[str, str] = {}
    for stage, outcome in outcomes.items():
        for name, value in outcome.entry.metrics.items():
            if name in metrics:
                metrics[f"{owners[name]}.{name}"] = metrics[name]
            metrics[name], owners[name] = value, stage
    return metrics


class _Run:
    def __init__(self, store: Store, runtime: Runtime, observer: Observer) -> None:
        self.store, self.runtime, self.observer = store, runtime, observer
        self.computed: set[str] = set()

    def all(self, graphs: Sequence[Graph], first: Container[str]) -> list[dict[str, Outcome]]:
        done: list[dict[str, Outcome]] = [{} for _ in graphs]
        pending = [
            (graph, node, results)
            for graph, results in zip(graphs, done, strict=True)
            for node in sorted(graph.nodes.values(), key=lambda node: node.name not in first)
        ]
        credit = set(self.computed)
        pause = 0.01
        while pending:
            blocked = [item for item in pending if not self.advance(*item, credit)]
            if len(blocked) == len(pending):
                # Jitter, so that two workers who withdrew from one lease do not meet again.
                time.sleep(seconds := pause * (1 + random.SystemRandom().random()))
                pause = min(pause * 1.5, 0.1 if self.store.disk.is_local else 1.0)
                self.observer.waiting(*blocked[0][:2], seconds)
            pending = blocked
        return [{name: results[name] for name in g.nodes} for g, results in zip(graphs, done, strict=True)]

    def advance(self, graph: Graph, node: Node, results: dict[str, Outcome], credit: set[str]) -> bool:
        """Finishes one stage, unless its inputs are not ready or another worker is computing it."""
        if not all(name in results for name in node.inputs.values()):
            return False
        digests = {argument: results[name].entry.digest for argument, name in node.inputs.items()}
        address = address_of(node.key, digests)
        entry = self.store.entry(address)
        if entry is None:
            with locks.attempt(self.store.disk, address) as held:
                if not held:
                    return False
                if (entry := self.store.entry(address)) is None:
                    entry = self.compute(graph, node, digests)
                    self.computed.add(address)
                    credit.add(address)
        # A result that several graphs share counts as computed in the first of them only.
        results[node.name] = Outcome(entry, reused=address not in credit)
        credit.discard(address)
        self.observer.finished(graph, node, results[node.name])
        return True

    def compute(self, graph: Graph, node: Node, digests: dict[str, str]) -> Entry:
        def on_log(step: int, values: dict[str, float]) -> None:
            self.observer.logged(graph, node, step, values)

        self.observer.started(graph, node)
        try:
            return compute(node, digests, graph.seed, self.store, self.runtime, on_log)
        except Exception as error:
            if not isinstance(error, InputError):
                error.add_note(f"in stage {node.name}")
            raise
