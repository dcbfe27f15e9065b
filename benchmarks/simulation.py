"""Drives the real scheduler, sampler and record with simulated workers, on a simulated clock."""

import heapq
import itertools
import math
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from zsda_tune import sweep_file
from zsda_tune.costs import common_stages
from zsda_tune.database import Database
from zsda_tune.driver import checked
from zsda_tune.events import Ended, Stored
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.search import Search


@contextmanager
def searching(content, folder, storage=None):
    sweep, home = sweep_file.load(content), Home.locate(folder, storage=storage)
    record = Record.find(Database(home), sweep.spec.name)
    with checked(sweep, home, record, True) as (plan, space, edition):
        record.revise(edition, [])
        yield Search(plan, space, record)


@dataclass
class Outcome:
    wall: float = 0.0
    computed: float = 0.0
    waited: float = 0.0
    driver: list = field(default_factory=list)
    """Real seconds that the driver spent on each trial."""
    history: list = field(default_factory=list)
    """After each trial, the seconds computed so far and its score."""


def simulate(search, workers, seconds, score, reuse=True, enough=math.inf):
    """`seconds[stage]` and `score(point)` stand in for the stages. It ends early at a score of `enough`.

    A worker takes its trial's first stage that is ready and that nobody is computing, as the runner does. The
    driver does one thing at a time, and takes as long as it really does.
    """
    outcome, events, order = Outcome(), [], itertools.count()
    stored, busy, idle_since, parts, spent = set(), set(), {}, {}, {}
    graph = next(iter(search.plan.graphs({})))
    common, driver_free = common_stages(graph, search.space.dimensions), 0.0

    def drive(now, action):
        nonlocal driver_free
        start = time.perf_counter()
        result = action()
        taken = time.perf_counter() - start
        driver_free = max(driver_free, now) + taken
        return result, taken

    def start(now):
        while len(search.running) < workers and (begun := drive(now, search.next))[0]:
            trial, spent[trial.number] = begun
            found = search.costs.parts(trial.params)
            parts[trial.number] = {name: part if reuse else (part, trial.number) for name, part in found.items()}
            heapq.heappush(events, (driver_free, next(order), trial, None))

    def advance(now, trial):
        own = parts[trial.number]
        left = sorted((name for name, part in own.items() if part not in stored), key=lambda name: name not in common)
        ready = (n for n in left if own[n] not in busy and not set(graph.nodes[n].inputs.values()) & set(left))
        if left and not (name := next(ready, None)):
            return idle_since.setdefault(trial.number, (now, trial))
        outcome.waited += now - idle_since.pop(trial.number, (now,))[0]
        if left:
            busy.add(own[name])
            heapq.heappush(events, (now + seconds.get(name, 0), next(order), trial, name))
            return None
        uses = {n: {"address": str(p), "seconds": seconds.get(n, 0), "reused": False} for n, p in own.items()}
        run = {"task": graph.task, "seed": 0, "metrics": {"score": score(trial.params)}, "stages": uses}
        outcome.driver.append(
            spent[trial.number] + drive(now, lambda: search.hear(trial.number, [Ended([run], None)]))[1]
        )
        outcome.history.append((outcome.computed, run["metrics"]["score"]))
        return start(now)

    start(0.0)
    while events and not (outcome.history and outcome.history[-1][1] >= enough):
        outcome.wall, _, trial, name = heapq.heappop(events)
        waiting = []
        if name:
            stored.add(part := parts[trial.number][name])
            outcome.computed += seconds.get(name, 0)
            search.hear(trial.number, [Stored(name)])
            waiting = [other for _, other in idle_since.values() if parts[other.number][name] == part]
        for each in (trial, *waiting):
            advance(outcome.wall, each)
    outcome.wall = max(outcome.wall, driver_free)
    return outcome
