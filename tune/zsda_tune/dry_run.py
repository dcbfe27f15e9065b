"""What a sweep would compute and what it would reuse."""

from collections import defaultdict
from dataclasses import dataclass

from zsda.pipeline.runner import stored
from zsda.pipeline.store import Store
from zsda_tune.database import Database
from zsda_tune.driver import checked
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.samplers import ADAPTIVE
from zsda_tune.search import Search
from zsda_tune.spec import Sweep

MAX_TRIALS = 500


@dataclass(frozen=True)
class Forecast:
    trials: int
    """How many are left to run."""
    counted: int
    is_exact: bool
    """False for a sampler whose later points depend on results."""
    stages: dict[str, tuple[int, int]]
    """For each stage, how many distinct results would be computed and how many are stored."""


def forecast(sweep: Sweep, home: Home, on_cluster: bool) -> Forecast:
    record, store = Record.find(Database(home), sweep.spec.name), Store(home.store)
    with checked(sweep, home, record, on_cluster) as (plan, space, _):
        search = Search(plan, space, record)
        points = [space.completed(trial.params) for trial in search.unfinished][: search.remaining]
        while len(points) < min(search.remaining, MAX_TRIALS) and (point := search.choose()) is not None:
            search.sampler.start(point)
            points.append(point)
        keys: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for graph in (graph for point in points for graph in plan.graphs(point)):
            found = stored(graph, store)
            for name, node in graph.nodes.items():
                keys[name][node.key] = name in found
    stages = {name: (len(found) - sum(found.values()), sum(found.values())) for name, found in keys.items()}
    return Forecast(
        search.remaining, len(points), sweep.spec.sampler.name not in ADAPTIVE or not space.dimensions, stages
    )
