from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count

import pytest
import torch

from tests.toy import Finetune, Pretrain
from zsda.errors import InputError
from zsda.pipeline.compute import Runtime
from zsda.pipeline.graph import Task, build_graph
from zsda.pipeline.keys import Keys
from zsda.pipeline.runner import Observer, metrics_of, run_graphs
from zsda.pipeline.store import Store
from zsda.training import loop

MACHINE = count()


@dataclass(frozen=True)
class Unrepeatable:
    def run(self, ctx):
        return {"value": next(MACHINE)}


@dataclass(frozen=True)
class Head:
    def run(self, ctx, trunk):
        return {"metrics": {"fitted_to": trunk["value"]}}


@dataclass(frozen=True)
class Peek:
    def run(self, ctx, target_test):
        return {"value": 1, "metrics": {"score": 1}}


@dataclass(frozen=True)
class Descent:
    def run(self, ctx):
        net = loop.place(torch.nn.Conv2d(2, 2, 3), ctx)
        optimizer = loop.adam(net.parameters(), 0.1)

        def step(_):
            loss = (net(torch.randn(4, 2, 3, 3)) - 1).square().mean()
            yield loop.Update(optimizer, loss, {"loss": loss})

        loop.train(ctx, 10, step, [net], [optimizer])
        return {"weights": net.state_dict(), "after": torch.rand(1)}


def run(stages, store, observer=None, **inputs):
    graph = build_graph(stages, Task(inputs=inputs), 0, "fp32", Keys())
    return run_graphs([graph], Store(str(store)), Runtime(), observer)[0]


def test_stages_can_go_first_without_changing_the_outcomes_order(tmp_path):
    graph = build_graph({"trunk": Unrepeatable(), "head": Head(), "other": Unrepeatable()}, Task(), 0, "fp32", Keys())
    started, observer = [], Observer()
    observer.started = lambda graph, node: started.append(node.name)
    (outcomes,) = run_graphs([graph], Store(str(tmp_path)), Runtime(), observer, first={"other"})
    assert (started, list(outcomes)) == (["other", "trunk", "head"], ["trunk", "head", "other"])


def test_workers_that_want_one_key_together_compute_it_once(project):
    pretrain = Pretrain(str(project.journal), seconds=0.5)
    graphs = [build_graph({"pretrain": pretrain, "finetune": Finetune(x)}, Task(), 0, "fp32", Keys()) for x in range(4)]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda graph: run_graphs([graph], Store("store"), Runtime())[0], graphs))
    assert project.executions("pretrain") == {"pretrain 1 0": 1}
    assert sorted(outcome["pretrain"].reused for outcome in outcomes) == [False, True, True, True]


def test_a_head_never_meets_another_trunk(tmp_path):
    stages = {"trunk": Unrepeatable(), "head": Head()}
    first = run(stages, tmp_path)
    (tmp_path / "blobs" / f"{first['trunk'].entry.digest}.safetensors").unlink()
    assert metrics_of(run(stages, tmp_path))["fitted_to"] == metrics_of(first)["fitted_to"] + 1


def test_a_damaged_input_is_computed_again(project):
    first = run({"pretrain": Pretrain(str(project.journal))}, "store")
    blob = project.folder / "store" / "blobs" / f"{first['pretrain'].entry.digest}.safetensors"
    blob.write_bytes(bytes(blob.stat().st_size))
    assert metrics_of(run({"pretrain": Pretrain(str(project.journal)), "finetune": Finetune()}, "store")) == {
        "score": 1
    }
    assert project.executions("pretrain") == {"pretrain 1 0": 2}


def test_a_resumed_stage_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    steps = []

    class Breaks(Observer):
        def logged(self, graph, node, step, values):
            steps.append(step)
            if steps == [0, 1, 2, 3, 4, 5]:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run({"descent": Descent()}, tmp_path / "broken", Breaks())
    resumed = run({"descent": Descent()}, tmp_path / "broken", Breaks())["descent"].entry
    assert steps == [0, 1, 2, 3, 4, 5, 5, 6, 7, 8, 9]
    assert resumed.digest == run({"descent": Descent()}, tmp_path / "whole")["descent"].entry.digest
    assert not list((tmp_path / "broken" / "checkpoints").iterdir())


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"trunk": Peek(), "head": Head()}, "only a final stage may see the target test images"),
        ({"last": Peek()}, "may not report `score`"),
        ({"trunk": Head()}, "circle: trunk -> trunk"),
        ({"trunks": Unrepeatable(), "head": Head()}, "Did you mean trunks"),
    ],
)
def test_bad_graphs_are_refused(tmp_path, stages, message):
    with pytest.raises(InputError, match=message):
        run(stages, tmp_path, target_test=Unrepeatable())
