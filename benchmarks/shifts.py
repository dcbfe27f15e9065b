"""Folder tasks with shifts that the paper lacks. Fashion-MNIST is the task, MNIST irrelevant."""

import cv2
import numpy as np
from PIL import Image

from zsda.data.datasets import DATASETS
from zsda.data.image_tasks import folder_task


def _blur(image, random):
    return cv2.GaussianBlur(image, (0, 0), 1.3) + random.normal(0, 25, image.shape)


def _stripes(image, random):
    y, x = np.mgrid[:28, :28]
    angle, period, phase = random.uniform(0, np.pi), random.uniform(4, 9), random.uniform(0, 7)
    stripes = 90 + 70 * np.sin((x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / period + phase)
    return image + (1 - np.minimum(1, image / 60)) * stripes


def _shaken(image, random):
    turn = cv2.getRotationMatrix2D((3, 3), random.uniform(0, 180), 1)
    streak = cv2.warpAffine(np.pad(np.ones((1, 7)), ((3, 3), (0, 0))), turn, (7, 7))
    return 3 * random.poisson(4 + 0.15 * cv2.filter2D(image, -1, streak / streak.sum()).clip(0))


def _compressed(image, random):
    coarse = cv2.resize(image, (14, 14), interpolation=cv2.INTER_AREA).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", coarse, [cv2.IMWRITE_JPEG_QUALITY, 25])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE).repeat(2, 0).repeat(2, 1)


def _oblique(image, random):
    corners = np.float32([[0, 0], [27, 0], [27, 27], [0, 27]])
    seen = np.float32(random.normal([[6, 2], [25, 4], [27, 27], [0, 24]], 0.7))
    shadow = np.linspace(1, random.uniform(0.3, 0.8), 28)
    return cv2.warpPerspective(image, cv2.getPerspectiveTransform(corners, seen), (28, 28)) * shadow


def _scratched(image, random):
    for start, end in random.integers(0, 28, (4, 2, 2)).tolist():
        cv2.line(image, start, end, random.uniform(0, 255))
    return image


def _rippled(image, random):
    y, x = np.mgrid[:28, :28].astype(np.float32)
    across, down = (1.2 * np.sin(axis * random.uniform(0.4, 0.8) + random.uniform(0, 7)) for axis in (y, x))
    return cv2.remap(image, np.float32(x + across), np.float32(y + down), cv2.INTER_LINEAR)


def _glare(image, random):
    y, x = np.mgrid[:28, :28] - random.uniform(0, 28, (2, 1, 1))
    return 1.4 * image + 170 * np.exp(-(x * x + y * y) / 90)


def _scanned(image, random):
    banded = cv2.blur(image, (3, 1)) * random.uniform(0.5, 1.1, (28, 1)) + random.uniform(0, 50, (28, 1))
    return 32 * (banded // 32)


SHIFTS = {
    "blur and noise": _blur,
    "striped background": _stripes,
    "thickened": lambda image, random: cv2.dilate(image, np.ones((3, 3))),
    "shaken in dim light": _shaken,
    "coarse JPEG": _compressed,
    "oblique with a shadow": _oblique,
    "scratched": _scratched,
    "rippled": _rippled,
    "glare": _glare,
    "scan lines": _scanned,
    "none": lambda image, random: image,
    "slightly darker": lambda image, random: 0.92 * image + random.normal(0, 2, image.shape),
}


def shift_task(name, data):
    """Writes the folders below `data` the first time."""

    def read(dataset, split, rows):
        images, labels = DATASETS[dataset].read(DATASETS[dataset].files(data, split), split)
        return images[rows], labels[rows]

    def folder(role, shift, dataset, split, rows):
        path, random = data / "shifts" / shift / role, np.random.default_rng(rows.start or 0)
        if not path.exists():
            for number, (image, label) in enumerate(zip(*read(dataset, split, rows), strict=True)):
                (place := path.with_suffix(".partial") / str(label)).mkdir(parents=True, exist_ok=True)
                shifted = SHIFTS[shift](image.astype(np.float32), random)
                Image.fromarray(shifted.clip(0, 255).round().astype(np.uint8)).save(place / f"{number}.png")
            path.with_suffix(".partial").rename(path)
        return path

    return folder_task(
        folder("source", "none", "fashion-mnist", "train", slice(20_000)),
        folder("irrelevant_source", "none", "mnist", "train", slice(5000)),
        folder("irrelevant_target", name, "mnist", "train", slice(5000, 10_000)),
        folder("target_test", name, "fashion-mnist", "test", slice(10_000)),
        folder("target_train", name, "fashion-mnist", "train", slice(20_000, 38_000)),
    )
