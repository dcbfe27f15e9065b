"""Wires stages to the inputs that they name, and gives each its key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from zsda.errors import InputError, suggest
from zsda.pipeline.keys import Keys
from zsda.pipeline.stage import Stage, arguments

TARGET_TEST = "target_test"
TARGET_TRAIN = "target_train"


@dataclass(frozen=True)
class Wired:
    """A data stage whose arguments are fed by stages with other names."""

    stage: Stage
    inputs: Mapping[str, str]


@dataclass(frozen=True)
class Task:
    """The data that a method's stages can name as arguments.

    A name that is no Python identifier is private: only a `Wired` stage can ask for it.
    """

    name: str = "task"
    inputs: Mapping[str, Stage | Wired] = field(default_factory=dict)
    absent: Mapping[str, str] = field(default_factory=dict)
    """For an input that this task cannot give, the reason."""
    features: bool = False
    """Whether samples are a backbone's feature vectors instead of pixels."""
    side: int = 0
    """The side in pixels that images are scaled to."""


@dataclass(frozen=True)
class Node:
    name: str
    stage: Stage
    inputs: Mapping[str, str]
    """Argument name to node name."""
    key: str
    fields: Any
    """The fields as they went into the key."""
    is_data: bool


@dataclass(frozen=True)
class Graph:
    """The stages of one task and seed, each after its inputs."""

    task: str
    seed: int
    nodes: Mapping[str, Node]

    @property
    def trains_on_target(self) -> bool:
        return TARGET_TRAIN in self.nodes


def build_graph(stages: Mapping[str, Stage], task: Task, seed: int, precision: str, keys: Keys) -> Graph:
    """The method's stages and the task's data that they need.

    A stage that reads the target test images is left out of a task that has none, and no stage may
    depend on one that reads them.
    """
    if TARGET_TEST not in task.inputs:
        stages = {name: s for name, s in stages.items() if not arguments(s).get(TARGET_TEST)}
    if clash := set(stages) & set(task.inputs):
        raise InputError(f"stage {min(clash)} has the name of one of the task's inputs; rename it")
    available = {**task.inputs, **stages}
    nodes: dict[str, Node] = {}

    def add(name: str, path: tuple[str, ...]) -> Node:
        if name in path:
            raise InputError(f"stages depend on each other in a circle: {' -> '.join((*path, name))}")
        if name not in nodes:
            stage = available[name]
            if isinstance(stage, Wired):
                stage, inputs = stage.stage, stage.inputs
            else:
                inputs = _inputs(name, stage, available, task)
            upstream = {argument: add(source, (*path, name)) for argument, source in inputs.items()}
            for node in upstream.values():
                if TARGET_TEST in node.inputs.values():
                    raise InputError(
                        f"stage {name} depends on {node.name}, which reads {TARGET_TEST}; "
                        "only a final stage may see the target test images"
                    )
            fields, digest = keys.fields(stage, name not in stages)
            key = keys.key(name, stage, digest, {a: node.key for a, node in upstream.items()}, seed, precision)
            nodes[name] = Node(name, stage, inputs, key, fields, name not in stages)
        return nodes[name]

    for name in stages:
        add(name, ())
    return Graph(task.name, seed, nodes)


def _inputs(name: str, stage: Stage, available: Mapping[str, Any], task: Task) -> dict[str, str]:
    wanted = arguments(stage)
    for argument, required in wanted.items():
        if required and argument not in available:
            known = [other for other in available if other.isidentifier() and other != name]
            reason = task.absent.get(argument) or f"no stage or task input has that name. {suggest(argument, known)}"
            raise InputError(f"stage {name} needs {argument}: {reason}")
    return {argument: argument for argument in wanted if argument in available}
