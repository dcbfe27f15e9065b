import shutil

import pytest

import zsda_tune

METHOD = '''
from dataclasses import dataclass
from pathlib import Path
from helpers_of_mine import scale

@dataclass(frozen=True)
class First:
    weight: float = 1.0
    table: Path = Path("table.txt")
    def run(self, ctx):
        """Reads the table."""
        print("ran first")
        return {"value": scale(self.weight * float(self.table.read_text()))}

@dataclass(frozen=True)
class Second:
    def run(self, ctx, first):
        print("ran second")
        return {"metrics": {"score": first["value"] + 100}}

def build():
    return {"first": First(), "second": Second()}
'''


@pytest.fixture
def run(project, capsys):
    (project.folder / "mine.py").write_text(METHOD)
    (project.folder / "helpers_of_mine.py").write_text("def scale(x):\n    return 2 * x\n")
    (project.folder / "table.txt").write_text("3")
    project.write(method="mine:build")

    def run(path="study.yaml", **settings):
        score = zsda_tune.run(path, set=settings)["score"]
        return score, [line[4:] for line in capsys.readouterr().err.splitlines() if line.startswith("ran ")]

    assert run() == (106, ["first", "second"])
    return run


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("mine.py", "Reads the table.", "Other words.", (106, [])),
        ("mine.py", "def build", "# a comment\ndef build", (106, [])),
        ("mine.py", "+ 100", "+ 200", (206, ["second"])),
        ("mine.py", "self.weight *", "self.weight +", (108, ["first", "second"])),
        ("helpers_of_mine.py", "2 *", "5 *", (115, ["first", "second"])),
        ("table.txt", "3", "4", (108, ["first", "second"])),
    ],
)
def test_an_edit_recomputes_what_it_reaches(project, run, file, old, new, expected):
    path = project.folder / file
    path.write_text(path.read_text().replace(old, new))
    assert run() == expected


def test_a_whole_number_in_a_float_field_has_the_same_key(run):
    assert run(**{"first.weight": 1}) == (106, [])


def test_seed_and_precision_are_in_the_key(run):
    for precision in ("fp32", "bf16"):
        assert run(seeds=[1], precision=precision)[1] == ["first", "second"]


def test_paths_and_names_are_not_in_the_key(project, run):
    copy = shutil.copytree(project.folder, project.folder.with_name("copy"))
    assert run(copy / "study.yaml", name="other") == (106, [])
