import functools
import hashlib
import http.server
import io
import threading
import zipfile

import numpy as np
import pytest
import torch
from PIL import Image

from tests.helpers import noise
from zsda.data.datasets import DATASETS
from zsda.data.domains import render
from zsda.data.download import Remote, fetch
from zsda.data.synthetic import Split
from zsda.errors import InputError


def write_idx(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">i4").tobytes() + array.astype("u1").tobytes()
    )


def read(name, data, split="train"):
    return DATASETS[name].read(DATASETS[name].files(data, split), split)


@pytest.fixture
def server(tmp_path):
    (served := tmp_path / "served").mkdir()
    (served / "a.gz").write_bytes(b"content")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_download_is_kept_only_with_the_right_checksum(server, tmp_path):
    with pytest.raises(InputError, match="wrong checksum"):
        fetch([Remote(f"{server}/a.gz", "md5:0")], tmp_path / "data")
    assert not list(tmp_path.glob("data/*"))
    (path,) = fetch([Remote(f"{server}/a.gz", f"md5:{hashlib.md5(b'content').hexdigest()}")], tmp_path / "data")
    assert path.read_bytes() == b"content"


def test_a_failed_download_says_what_to_put_where(server, tmp_path):
    with pytest.raises(InputError, match=rf"Put these files in {tmp_path}:\n  {server}/b.gz\n  {server}/c.gz"):
        fetch([Remote(f"{server}/{name}.gz", "md5:0") for name in "bc"], tmp_path)


@pytest.mark.parametrize(
    ("name", "folder", "labels"), [("mnist", "MNIST", [1, 27]), ("nist-26", "NISTLetters", [1, 1])]
)
def test_idx_files(tmp_path, name, folder, labels):
    for split in ("train", "t10k"):
        write_idx(tmp_path / folder / "raw" / f"{split}-images-idx3-ubyte", noise(2, 28, 28))
        write_idx(tmp_path / folder / "raw" / f"{split}-labels-idx1-ubyte", np.array([1, 27]))
    images, found = read(name, tmp_path)
    assert (images == noise(2, 28, 28)).all() and found.tolist() == labels


def test_emnist_is_turned_upright_and_counted_from_zero(tmp_path):
    write_idx(tmp_path / "EMNIST/raw/emnist-letters-train-images-idx3-ubyte", noise(2, 28, 28))
    write_idx(tmp_path / "EMNIST/raw/emnist-letters-train-labels-idx1-ubyte", np.array([1, 26]))
    images, labels = read("emnist", tmp_path)
    assert (images[0] == noise(2, 28, 28)[0].T).all() and labels.tolist() == [0, 25]


def test_nist_letters_are_centred_and_split_by_writer(tmp_path):
    page = Image.new("L", (128, 128), 255)
    page.paste(0, (10, 10, 50, 50))
    page.save(png := io.BytesIO(), "PNG")
    (tmp_path / "NIST").mkdir()
    with zipfile.ZipFile(tmp_path / "NIST/by_class.zip", "w") as archive:
        for folder in ("42/hsf_0", "61/hsf_4", "30/hsf_0", "42/train_42"):
            archive.writestr(f"by_class/{folder}/0.png", png.getvalue())
    (images, labels), (_, tested) = read("nist", tmp_path), read("nist", tmp_path, "test")
    assert (labels.tolist(), tested.tolist()) == ([1], [26])
    assert (images[0, 4:24, 4:24] == 255).all() and images.sum() == 255 * 400


def test_domains():
    image = torch.zeros(1, 1, 8, 8, dtype=torch.uint8)
    image[..., 2:6, 2:6] = 200
    assert render(image, "negative")[0, 0, 3].tolist() == [255, 255, 55, 55, 55, 55, 255, 255]
    photograph = np.full((9, 9, 3), (10, 200, 250), np.uint8)
    assert render(image, "color", [photograph])[0, :, 3, 1:3].tolist() == [[10, 190], [200, 0], [250, 50]]
    edges = render(image, "edge")[0, 0]
    assert edges.unique().tolist() == [0, 255] and edges[3, 3] == 0 and edges[0, 0] == 0


def test_the_irrelevant_domains_have_no_image_in_common(tmp_path):
    first, second, _ = Split("digits", "train", DATASETS["digits"].files(tmp_path, "train"), 16, None).halves()
    assert len(torch.cat([first, second]).unique(dim=0)) == 2 * len(first) > 1000
