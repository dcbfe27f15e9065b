"""What a driver does when it has joined a cluster, before the first trial."""

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from zsda.errors import InputError
from zsda.pipeline.disk import Disk
from zsda_tune.cluster.shipping import ship, unshared
from zsda_tune.home import Home
from zsda_tune.plan import Plan
from zsda_tune.space import Space


def prepare(plan: Plan, space: Space, home: Home, study_id: str) -> None:
    """Ships the data, and checks that the nodes present see it. Later nodes check for themselves."""
    ship(plan, space, Disk(home.store), study_id)
    check = ray.remote(num_cpus=0, max_calls=1)(unshared)
    nodes = [node["NodeID"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    asked = [check.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, True)) for node in nodes]
    try:
        problems = ray.get([task.remote(home.store, study_id) for task in asked])
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"a node cannot run zsda; install the same dependencies there as here: {cause}") from None
    if problem := next(filter(None, problems), None):
        raise InputError(problem)
