"""Which trials a study gets, as its file and code change. These need no Ray."""

import numpy as np
import pytest

from zsda.errors import InputError
from zsda_tune import api
from zsda_tune.database import Database
from zsda_tune.space import identity
from zsda_tune.surrogate import Surrogate

FINITE = {"pretrain.width": [1, 2], "finetune.x": {"low": 0, "high": 0.3, "step": 0.1}}
OPEN = {"finetune.x": {"low": 0, "high": 1}}


def points(record):
    return [tuple(record.params(trial).values()) for trial in record.trials]


@pytest.mark.parametrize("sampler", ["tpe", "cost_aware", "random", "grid"])
def test_a_finite_space_runs_each_point_once_and_ends(project, sampler):
    path = project.toy(search=FINITE, sampler=sampler)
    project.search(path, trials=3)
    assert sorted(points(project.search(path, trials=20))) == [(w, x) for w in (1, 2) for x in (0, 0.1, 0.2, 0.3)]
    assert set(project.executions().values()) == {1}


@pytest.mark.parametrize("sampler", ["tpe", "cost_aware", "random"])
def test_extending_replays_no_point(project, sampler):
    path = project.toy(search=OPEN, sampler=sampler, enqueue=[{}, {"finetune.x": 0.5}])
    project.search(path, trials=4)
    found = points(project.search(path, trials=8))
    assert found[:2] == [(0,), (0.5,)] and len(set(found)) == 8


def test_one_at_a_time_runs_its_centre_once(project):
    search = {"pretrain.width": [1, 2, 3], "finetune.x": [0, 5]}
    record = project.search(project.toy(params={"pretrain.width": 2}, search=search, sampler="one_at_a_time"))
    assert points(record) == [(2, 0), (1, 0), (3, 0), (2, 5)]


def test_around_and_from_start_at_another_study(project):
    project.search(project.toy("first", search=FINITE, sampler="grid"))
    path = project.toy(search={"finetune.x": [7]}, sampler="one_at_a_time")
    centre = api.load_sweep(path, project.home, around="first").spec.params
    assert (centre["pretrain.width"], centre["finetune.x"]) == (2, 0.3)
    assert api.load_sweep(path, project.home, start_from="first").spec.enqueue == [
        {"finetune.x": x} for x in (0.3, 0.2, 0.1)
    ]


def test_a_new_choice_or_dimension_extends_the_study(project):
    project.search(project.toy(search={"finetune.x": [1, 2]}, sampler="grid"))
    project.search(project.toy(search={"finetune.x": [3, 2, 1], "pretrain.width": [1]}, sampler="grid"))
    assert [(row["number"], row["params"]["finetune.x"]) for row in project.rows()] == [(0, 1), (1, 2), (2, 3)]
    assert len(Database(project.home).storage.get_all_studies()) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"direction": "minimize"}, "direction was maximize and is now minimize"),
        ({"objective": "other"}, "objective was score"),
        ({"seeds": [1]}, "seeds was"),
        ({"pretrain.width": 3}, "pretrain.width was 1 and is now 3"),
    ],
)
def test_an_incomparable_edit_is_refused(project, settings, message):
    project.search(path := project.toy(search=OPEN, trials=1))
    with pytest.raises(InputError, match=f"(?s){message}.*--set name=NEW"):
        project.search(path, **settings)


def test_edited_code_is_refused_unless_it_only_ever_failed(project):
    toy = project.folder / "toy.py"
    project.search(path := project.toy(params={"finetune.mode": "raise"}, search=OPEN, trials=2))
    toy.write_text(toy.read_text().replace('raise RuntimeError("it broke")', "pass"))
    assert [trial.state for trial in project.search(path, trials=3).trials] == ["failed", "failed", "complete"]
    toy.write_text(toy.read_text().replace("ctx.seed / 10", "ctx.seed"))
    with pytest.raises(InputError, match="the code of the stage finetune has changed"):
        project.search(path, trials=4)


def test_the_first_failures_that_are_alike_end_the_sweep(project):
    assert len(project.search(project.toy(params={"finetune.mode": "raise"}, search=OPEN, trials=50)).trials) == 5


def test_ceiling_is_never_the_best(project):
    task = {"interest": "digits", "irrelevant": "font-letters", "source": "gray", "target": "negative"}
    search = {"method": ["ceiling", "source_only"], "classifier.steps": [80]}
    project.search(project.write(preset="smoke", task=task, search=search, sampler="grid", objective="target_accuracy"))
    ceiling, plain = project.rows()
    assert ceiling["metrics"]["target_accuracy"] > plain["metrics"]["target_accuracy"] and plain["best"]


def test_workers_start_on_different_prefixes(project):
    path = project.toy(search={"pretrain.width": [1, 2, 3], "finetune.x": list(range(30))}, sampler="grid")
    with project.searching(path) as search:
        assert [search.next().params["pretrain.width"] for _ in range(3)] == [1, 2, 3]


def test_new_prefixes_go_before_siblings_and_siblings_before_waiting(project):
    with project.searching(project.toy(search=FINITE | {"pretrain.width": [1, 2, 3]}, sampler="grid")) as search:
        project.run(search, search.next())
        assert [search.next().params["pretrain.width"] for _ in range(7)] == [2, 3, 1, 1, 1, 2, 3]


def test_the_cost_aware_sampler_pays_for_few_prefixes(project, monkeypatch):
    monkeypatch.setattr("zsda_tune.cost_aware.MIN_TRIAL_SECONDS", 0)
    search = {"pretrain.seconds": {"low": 0.5, "high": 0.51}} | OPEN
    record = project.search(project.toy(search=search, sampler="cost_aware", trials=10))
    assert len({identity(trial.params) for trial in record.trials}) == 10
    assert project.executions("pretrain").total() <= 6


def test_the_surrogate_expects_most_near_the_peak(project):
    with project.searching(project.toy(search={"pretrain.width": [1, 2]} | OPEN)) as search:
        surrogate = Surrogate(search.space, *search.costs.steps.values(), np.random.default_rng(0))
    known, candidates = (
        [{"pretrain.width": 1, "finetune.x": x} for x in xs] for xs in ([0, 0.2, 0.4, 0.8, 1], [0.1, 0.3, 0.6, 0.9])
    )
    values = [-((point["finetune.x"] - 0.6) ** 2) for point in known]
    gains = surrogate.improvement(known, values, [], candidates)
    assert gains.argmax() == 2


def test_a_dry_run_counts_stages_and_writes_nothing(project, zsda):
    path = project.toy(search=FINITE, sampler="grid")
    assert zsda("sweep", path, "--dry-run")[1].split()[-6:] == ["pretrain", "2", "0", "finetune", "8", "0"]
    assert not project.home.folder.exists()
    zsda("run", path)
    assert zsda("sweep", path, "--dry-run")[1].split()[-6:] == ["pretrain", "1", "1", "finetune", "7", "1"]
