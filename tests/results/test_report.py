import csv
import subprocess

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zsda_tune
from tests.helpers import DIGITS, program
from zsda_tune import text
from zsda_tune.reporting import paper
from zsda_tune.reporting.findings import findings

NASTY = ["<script>alert(1)</script>", "=1+1", "a_b%", "a|b", "$\\x{", "[*]"]
BY_HAND = """
from dataclasses import dataclass

FIGURES = {1: [[10, 12], [20, 26]], 2: [[50, 54], [21, 27]]}  # value, then task, then seed

@dataclass(frozen=True)
class Lookup:
    value: int = 1
    other: float = 0
    def run(self, ctx, source):
        is_negative = int(source["images"].float().mean() > 128)
        return {"metrics": {"score": FIGURES[self.value][is_negative][ctx.seed] + self.other}}

def build():
    return {"lookup": Lookup()}
"""


def test_cells_are_those_worked_out_by_hand(project):
    (project.folder / "hand.py").write_text(BY_HAND)
    tasks = [DIGITS | {"name": "A"}, DIGITS | {"name": "B", "source": "negative"}]
    search = {"lookup.value": [1, 2, 3], "lookup.other": [0, 0.5]}
    record = project.search(
        project.write(method="hand:build", tasks=tasks, seeds=[0, 1], search=search, sampler="one_at_a_time")
    )
    stem = zsda_tune.report("study", "out").parent / "tables" / "lookup.value-score"
    assert stem.with_name(f"{stem.name}.md").read_text().splitlines()[-3:] == [
        "| 1 | 11.00 ± 1.00 | 23.00 ± 3.00 | 17.00 ± 2.00 |",
        "| 2 | **52.00 ± 2.00** | 24.00 ± 3.00 | **38.00 ± 2.50** |",
        "| 3 | missing | missing | missing |",
    ]
    means = pyarrow.parquet.read_table(f"{stem}.parquet")["mean"].to_pylist()
    assert means == [11, 23, 17, 52, 24, 38, None, None, None]
    found = findings(record)
    assert (found.mattered, found.importance["lookup.value"]) == (["lookup.value"], pytest.approx(21 / 21.5))
    assert found.edges == {"lookup.other": "lower"}


def test_importance_finds_the_parameter_that_matters(project):
    search = {"pretrain.width": {"low": 1, "high": 9}, "finetune.x": {"low": 0, "high": 0.1}}
    assert findings(project.search(project.toy(search=search, sampler="random", trials=20))).mattered == [
        "pretrain.width"
    ]


def test_users_text_stays_text(project):
    path = project.toy(search={"finetune.mode": NASTY, "pretrain.width": [1, 2]}, sampler="grid")
    project.search(path, name=NASTY[0])
    page = zsda_tune.report(NASTY[0])
    assert page.is_relative_to(project.home.folder / "reports")
    assert "<script" not in page.read_text() and "&lt;script&gt;" in page.read_text()
    stem = page.parent / "tables" / "finetune.mode-score"
    with open(f"{stem}.csv") as file:
        assert [row["value"] for row in csv.DictReader(file)] == [NASTY[0], "'=1+1", *NASTY[2:]]
    assert "| a\\|b |" in stem.with_name(f"{stem.name}.md").read_text()
    body = stem.with_name(f"{stem.name}.tex").read_text()
    (project.folder / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    compiled = subprocess.run([program("pdflatex"), "-halt-on-error", "a.tex"], capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout


def test_a_study_with_no_complete_trial_says_why(project):
    project.search(project.toy(params={"finetune.mode": "raise"}))
    assert "1 × RuntimeError: it broke" in zsda_tune.report("study").read_text()


def test_an_unknown_study_lists_the_known_ones(project, zsda):
    project.search(project.toy())
    status, _, error = zsda("report", "other")
    assert status == 2 and "Known: study" in error


def test_the_papers_figure_stands_only_beside_its_own_cell():
    mnist = {"interest": "mnist", "irrelevant": "fashion-mnist", "source": "negative", "target": "gray"}
    office = {"dataset": "/data/Office-Home", "source": "Clipart", "target": "Real World", "interest_classes": 10}
    assert paper.figure(mnist, "method", "shift_transfer") == 82.6
    assert paper.figure(office, "target_branch.lambda_con", 0.1) == 63.5
    assert paper.figure(mnist | {"irrelevant": "nist-26"}, "method", "shift_transfer") is None
    assert paper.figure(office | {"dataset": "PACS"}, "method", "shift_transfer") is None


@given(st.lists(st.text(), max_size=6))
def test_file_names_are_safe_and_distinct(names):
    made = text.file_names(names * 2)
    assert len({name.casefold() for name in made}) == 2 * len(names)
    assert all(name and "/" not in name and not name.startswith(".") for name in made)
