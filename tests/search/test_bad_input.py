import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsda.errors import InputError
from zsda_tune import sweep_file
from zsda_tune.home import redact
from zsda_tune.spec import Spec

BASE = "method: shift_transfer\ntask: {interest: digits, irrelevant: font-letters, source: gray, target: edge}\n"
BOMB = "a: &a [1,1,1,1,1,1,1,1]\n" + "".join(
    f"{b}: &{b} [{f'*{a},' * 8}]\n" for a, b in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails: 3", "trails: no such key. Did you mean trials?"),
        ("trials: many", "trials: must be a valid integer"),
        ("trials: 2\ntrials: 3", 'duplicate key "trials"'),
        (
            "search: {cotraining.lamda_w: [1]}",
            "search.cotraining.lamda_w: no such parameter. Did you mean cotraining.lambda_w?",
        ),
        ("params: {cogan.steps: 1.5}", "params.cogan.steps: must be a whole number"),
        ("params: {cogan.lr: fast}", "params.cogan.lr: must be a finite number"),
        ("search: {cogan.lr: []}", "search.cogan.lr: must be a list of one or more"),
        ("search: {cogan.lr: {low: 2, high: 1}}", "search.cogan.lr: low (2) is above high (1)"),
        ("search: {cogan.lr: {low: 0, high: 1, log: true}}", "search.cogan.lr: a log range needs low above 0"),
        ("search: {cogan.generator_shared_layers: {low: 4, high: 7}}", "generator_shared_layers: must be from 1 to 6"),
        ("search: {cogan.lr: {low: 0, high: 1}}\nsampler: grid", "search.cogan.lr: the grid sampler needs a list"),
        ("search: {validator.steps: [1, 2]}", "search.validator.steps: this stage judges the trials"),
        ("search: {method: [translat]}", "Did you mean translate?"),
        ("sampler: {name: tpe, n_startup: 3}", "sampler: "),
        ("resources: {cpu: 9999}", "resources.cpu is 9999"),
        ("resources: {gpu: 9}", "resources.gpu"),
        ("search: [", "not valid YAML"),
        (BOMB, "more than 200,000 values"),
        ("params: &a {b: *a}", "nested more than 20 deep"),
        ("params: " + "[" * 3000, "nested more than 20 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_is_refused_with_nothing_written(project, zsda, text, message):
    (project.folder / "sweep.yaml").write_text(BASE + text)
    status, output, error = zsda("sweep", "sweep.yaml")
    assert (status, output) == (2, "")
    assert error.startswith("error: sweep.yaml") and message in error
    assert not project.home.folder.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sweep", "quikstart"], "Did you mean quickstart?"),
        (["sweep", "quickstart", "--set", "trials"], "expected KEY=VALUE"),
        (["sweep", "quickstart", "--set", "task.interest=nist-26"], "put train-images-idx3-ubyte"),
        (["sweep", "quickstart", "--address", "http://127.0.0.1:1"], "use `zsda submit`"),
        (["sweep", "table5"], "OfficeHome: no such data set"),
        (["run"], "give a sweep"),
        (["trials", "nothing"], "no study nothing"),
        (["predict", ".", "."], "no exported model here"),
    ],
)
def test_a_bad_command_is_refused(project, zsda, arguments, message):
    status, _, error = zsda(*arguments)
    assert status == 2 and message in error
    assert not project.home.folder.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text("name: café\nparams:\n  a.lr: 1e-4\n  a.b: no\n", encoding, newline="\r\n")
    spec = sweep_file.load(tmp_path / "a.yaml").spec
    assert (spec.name, spec.params) == ("café", {"a.lr": 0.0001, "a.b": "no"})


def test_set_fixes_a_searched_parameter_and_reaches_any_key():
    settings = sweep_file.parse_settings(["a.x=1e-3", "search.a.y.high=9", "sampler.seed=4"])
    spec = sweep_file.load({"search": {"a.x": [1], "a.y": {"low": 0, "high": 1}}, "sampler": "random"}, settings).spec
    assert (spec.params, list(spec.search), spec.search["a.y"].high, spec.sampler.seed) == (
        {"a.x": 0.001},
        ["a.y"],
        9,
        4,
    )


KEYS = st.sampled_from([*Spec.model_fields, "low", "high", "a.b", "source", "dataset"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3), st.dictionaries(st.lists(KEYS, min_size=1).map(".".join), VALUES))
def test_any_content_is_a_sweep_or_a_message(content, settings):
    try:
        assert sweep_file.load(content, settings).spec.name
    except InputError as error:
        assert str(error).startswith("sweep: ")


@given(st.from_regex(r"Z[!-~]{0,12}Z", fullmatch=True))
def test_passwords_are_hidden(password):
    assert redact(f"at postgresql://me:{password}@host/db now") == "at postgresql://me:***@host/db now"
