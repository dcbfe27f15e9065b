import io
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

import zsda_tune
from tests.helpers import FOLDERS, noise, write_folders
from zsda.data import images, layouts
from zsda.errors import InputError

GRAY = noise(12, 20)
SWEEP = {"method": "source_only", "preset": "smoke", "task": FOLDERS}


def rotated(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GRAY)).save(path, exif=exif)


@pytest.fixture
def folders(project):
    write_folders(project.folder)
    return project.write(**SWEEP)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        *((f"{mode}.PNG", Image.fromarray(GRAY).convert(mode).save) for mode in ("L", "P", "LA", "RGB", "RGBA")),
        ("cmyk.tiff", Image.fromarray(GRAY).convert("CMYK").save),
        ("16-bit.png", Image.fromarray(GRAY.astype(np.uint16) * 257).save),
        ("16-bit.tif", Image.fromarray(GRAY.astype(np.uint16) * 257).save),
        ("a.webp", lambda path: Image.fromarray(GRAY).save(path, lossless=True)),
        ("rotated.png", rotated),
    ],
)
def test_every_kind_of_file_gives_the_same_pixels(tmp_path, name, save):
    save(tmp_path / name)
    (path,) = images.list_images(tmp_path).paths()
    assert (images.decode(path) == GRAY[..., None]).all()


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_huge_image_is_refused_before_it_is_decoded(tmp_path):
    Image.new("1", (12_000, 12_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match=r"huge\.png: larger than the limit of 120 megapixels"):
        images.decode(str(tmp_path / "huge.png"))


def test_an_untidy_copy_recomputes_nothing(project, folders, zsda):
    clean = zsda("run", folders, "--json")[1]
    copy = shutil.copytree(project.folder, project.folder.with_name("copy"), ignore=lambda *_: ["mlruns"])
    for name in (".DS_Store", "one/Thumbs.db", "one/._000.png", "__MACOSX/one/0.png", ".hidden/0.png"):
        (copy / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / "source" / name).write_text("litter")
    (copy / "source/twö").rename(copy / "source" / unicodedata.normalize("NFD", "twö"))
    (copy / "source/zero").rename(copy / "elsewhere")
    (copy / "source/zero").symlink_to(copy / "elsewhere")
    _, untidy, progress = zsda("run", copy / folders.name, "--json")
    assert untidy == clean and "computed" not in progress


def test_a_changed_image_is_noticed(folders, zsda):
    zsda("run", folders)
    Image.fromarray(noise(16, 16)).save("source/one/000.png")
    assert "classifier: computed" in zsda("run", folders)[2]


def test_classes_are_matched_by_name(folders):
    shutil.rmtree("target_test")
    shutil.copytree("source/zero", "target_test/zero")  # the last class of the source, and the first here
    assert zsda_tune.run(folders, set={"classifier.steps": 100})["target_accuracy"] == 100


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("source/one/000.png").write_text("broken"), "one/000.png: cannot be read"),
        (lambda: Path("irrelevant_source/a.heic").write_text(""), "a.heic: not a supported image"),
        (lambda: Path("source/empty").mkdir(), "empty: no images in this class folder"),
        (lambda: shutil.rmtree("irrelevant_target/deeper"), "irrelevant_target: no images"),
        (lambda: shutil.rmtree("irrelevant_source"), "irrelevant_source: no such folder"),
        (lambda: Path("target_test/one").rename("target_test/ones"), "has the class ones"),
        (lambda: shutil.copy("target_test/one/000.png", "irrelevant_target"), "leak: 1 of the images"),
        (
            lambda: [shutil.rmtree(f"{a}/{b}") for a in ("source", "target_test") for b in ("one", "twö")],
            "single class",
        ),
    ],
)
def test_bad_folders_are_named(folders, zsda, spoil, message):
    spoil()
    init = ["init", *(f"--{role.replace('_', '-')}={role}" for role in FOLDERS)]
    for command in (["run", folders], init):
        status, _, error = zsda(*command)
        assert status == 2 and message in error


def test_init_writes_a_file_that_runs(folders, zsda):
    command = ["init", "--out=a/b.yaml", *(f"--{role.replace('_', '-')}={role}" for role in FOLDERS)]
    status, counts, _ = zsda(*command)
    assert status == 0 and ["twö", "12", "12"] in [line.split() for line in counts.splitlines()]
    assert zsda("sweep", "a/b.yaml", "--dry-run")[0] == 0
    assert zsda("run", "a/b.yaml", "--set", "preset=smoke")[0] == 0
    assert "exists already" in zsda(*command)[2]


def test_folders_lists_and_parquet_give_the_same_domain(tmp_path):
    rows, lines = [], []
    for domain in ("Art", "Real World"):
        for number, label in enumerate(["Bed", "Fan", "Fan"]):
            Image.fromarray(GRAY // (len(rows) + 1)).save(png := io.BytesIO(), "PNG")
            (path := tmp_path / "folders" / domain / label / f"{number}.png").parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(png.getvalue())
            rows.append({"image": {"bytes": png.getvalue()}, "domain": domain, "label": label})
            lines.append(f"../folders/{domain}/{label}/{number}.png 7\r\n")
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/RealWorld.txt").write_text("".join(lines[3:]), "utf-8-sig")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "all.parquet")
    for layout in ("folders", "lists", "all.parquet"):
        found = layouts.domain(tmp_path / layout, "real_world")
        assert found.labels == ["Bed", "Fan", "Fan"]
        assert [images.decode(image).max() for image in found.images] == [GRAY.max() // n for n in (4, 5, 6)]
