"""The camera is fitted on letters and checked on digits, against the change that made the target."""

import pytest
import torch
from torch.nn import functional as F

from zsda.data.synthetic import synthetic_task
from zsda.nets.camera import Camera
from zsda.nets.saved import restore
from zsda.pipeline.context import Context
from zsda.pipeline.isolation import isolated
from zsda.stages.camera import CameraFitting
from zsda.stages.shift_probe import ShiftProbe, camera_fit
from zsda.stages.translate_classifier import TranslateClassifier
from zsda.stages.validator import Validator
from zsda.training.batches import to_input, to_pixels

CPU = torch.device("cpu")
CHANGES = {
    "blurred": lambda x: F.avg_pool2d(F.pad(x, (1,) * 4, mode="replicate"), 3, 1),
    "thickened": lambda x: F.max_pool2d(x, 3, 1, 1),
    "moved": lambda x: F.pad(x, (1, -1, 0, 0), value=-1),
    "faint negative": lambda x: 0.2 - 0.4 * x,
}


@pytest.fixture
def ctx():
    with isolated(0, 1, CPU):
        yield Context("camera", 0, CPU)


def data(ctx, folder, target="gray"):
    inputs = synthetic_task("digits", "font-letters", "gray", target, folder).inputs
    return inputs["source"].run(ctx), inputs["irrelevant"].run(ctx)


def changed(name, images):
    return to_pixels(CHANGES[name](to_input(images)))[:, :1]


def error(ours, theirs):
    return float((to_input(ours) - to_input(theirs)).abs().mean())


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_new_camera_copies_an_image_but_for_a_little_chance(ctx, precision):
    images = to_input(torch.randint(256, (4, 3, 20, 20), dtype=torch.uint8))
    camera = Camera(False, False, pivot=0.3, level=0.3)
    camera.shot.data.zero_()
    with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
        assert error(camera.shoot(images), images) < 0.03


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_carries_over_to_other_subjects(ctx, tmp_path, name):
    source, irrelevant = data(ctx, tmp_path)
    fitted = CameraFitting(steps=200).run(ctx, irrelevant | {"target": changed(name, irrelevant["target"])})
    digits, wanted = source["images"], changed(name, source["images"])
    assert error(restore(Camera, fitted["camera"]).shoot(to_input(digits)), wanted) < 0.75 * error(digits, wanted)


def test_a_colour_cast_is_not_taken_for_a_negative(ctx, tmp_path):
    def tinted(images, gains):
        return to_pixels(to_input(images) * torch.tensor(gains).view(3, 1, 1))

    source, irrelevant = data(ctx, tmp_path)
    old, new = [1, 0.9, 0.8], [0.5, 0.7, 0.7]
    domains = {"source": tinted(irrelevant["source"], old), "target": tinted(irrelevant["target"], new)}
    camera = restore(Camera, CameraFitting(steps=150).run(ctx, domains)["camera"])
    digits, wanted = (tinted(source["images"], gains) for gains in (old, new))
    assert error(camera.shoot(to_input(digits)), wanted) < error(digits, wanted) / 2


def test_the_validator_uses_a_camera_that_fits(ctx, tmp_path):
    source, irrelevant = data(ctx, tmp_path)
    irrelevant["target"] = changed("thickened", irrelevant["target"])
    holdout = source["holdout"]["images"]
    painted = Validator(steps=600).run(ctx, source, irrelevant)["translated"][: len(holdout)]
    assert error(painted, changed("thickened", holdout)) < error(painted, holdout) / 2
    assert not ctx.curves  # no translator was trained


def test_a_camera_does_not_fit_edges(ctx, tmp_path):
    source, irrelevant = data(ctx, tmp_path, "edge")
    probed = ShiftProbe(steps=60).run(ctx, source, irrelevant, CameraFitting(steps=200).run(ctx, irrelevant))
    assert probed["metrics"]["camera_fit"] == 0


def test_the_fit_falls_with_what_is_left():
    assert [camera_fit(4, left) for left in (0, 0.25, 0.5, 3)] == [1, 0.75, 0, 0]
    assert camera_fit(0.5, 0.125) == camera_fit(0, 0.075) == 0.75


@pytest.mark.parametrize(
    ("shift", "novel_shift", "fit", "lead", "shares"),
    [
        (0.1, 0.1, 1, 1, [0, 0, 0, 100]),
        (0.4, 0, 0, 1, [0, 0, 0, 100]),
        (0.4, 0, 1, 1, [60, 0, 0, 40]),
        (3, 3, 0, -1, [0, 40, 40, 20]),
        (3, 3, 0, 1, [20, 30, 30, 20]),
        (3, 3, 0.5, -1, [30, 25, 25, 20]),
    ],
)
def test_the_mix_follows_the_evidence(shift, novel_shift, fit, lead, shares):
    stage = TranslateClassifier(batch_size=100, untouched=0.2, camera=0.75, translated=0.5)
    assert stage.shares({"shift": shift, "novel_shift": novel_shift, "camera_fit": fit, "camera_lead": lead}) == shares
