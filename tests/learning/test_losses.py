"""Each expected value is worked out by hand. A logit of ln 3 is a probability of 3/4."""

from math import log

import torch
from pytest import approx
from torch import tensor

from zsda.stages.cotraining import Cotraining, agreement, classification, weight_similarity
from zsda.stages.feature_shift_classifier import FeatureShiftClassifier
from zsda.stages.score import combined
from zsda.stages.supplementary import corrupt
from zsda.stages.target_branch import TargetBranch, task_loss
from zsda.stages.translator import least_squares
from zsda.training.adversarial import discriminator_loss, generator_loss
from zsda.training.gap import mean_gap, need_to_adapt, novelty

LIKELY = tensor([log(3)])


def test_gan_losses():
    assert discriminator_loss(LIKELY, LIKELY) == approx(0.9 * log(4 / 3) + 0.1 * log(4) + log(4))
    assert generator_loss(LIKELY) == approx(log(4 / 3))


def test_eq_4_is_a_cosine():
    first, second = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    first.load_state_dict({"weight": tensor([[3.0]]), "bias": tensor([4.0])})
    second.load_state_dict({"weight": tensor([[4.0]]), "bias": tensor([3.0])})
    assert weight_similarity(first, second).item() == approx(24 / 25)


def test_eq_5_sums_two_mean_cross_entropies():
    sure, unsure = tensor([[log(3), 0]] * 2), torch.zeros(2, 2)
    assert classification(sure, unsure, tensor([0, 1])) == approx((log(4 / 3) + log(4)) / 2 + log(2))


def test_eq_6_is_a_mean_dot_product():
    first, second = tensor([[log(3), 0]] * 2), tensor([[log(3), 0], [0, 0]])
    assert agreement(first, second) == approx((10 / 16 + 1 / 2) / 2)


def test_eq_3_rewards_agreement_on_the_irrelevant_task_only():
    stage = Cotraining(lambda_w=1, lambda_acc=10, lambda_con=100, lambda_diff=1000)
    assert stage.loss(weights=2, labelled=3, irrelevant=4, supplementary=5) == 2 + 30 - 400 + 5000


def test_eq_7_rewards_agreement_and_a_shift_taken_for_the_irrelevant_task():
    assert TargetBranch(lambda_con=2, lambda_task=3).loss(tensor(0.5), LIKELY) == approx(-1 + 3 * log(4))
    assert task_loss(LIKELY, LIKELY) == approx(log(4 / 3) + log(4))


def test_least_squares():
    assert least_squares(tensor([0.0, 3.0]), 1) == approx((1 + 4) / 2)


def test_the_gap_discounts_chance():
    # Means 1 and 5, both variances 2: (16 - 2) / 2.
    assert mean_gap(tensor([[0.0], [2.0]]), tensor([[4.0], [6.0]])) == approx(7**0.5)
    assert [need_to_adapt(shift, 1) for shift in (0.1, 0.6, 2)] == approx([0, 0.25, 1])


def test_a_target_within_the_source_is_not_novel():
    source = torch.arange(8.0)[:, None]  # even samples are at 1 from the nearest odd one
    assert [novelty(source, torch.full((4, 1), place)) for place in (3.0, 10.0)] == approx([0, 2])


def test_the_score():
    parts = {"translated_accuracy": 90, "random_accuracy": 70, "source_accuracy": 100, "feature_gap": 2}
    assert [combined(parts, has_backbone) for has_backbone in (False, True)] == approx([88 / 1.06, 94 / 1.06])


def test_the_estimated_centre():
    stage = FeatureShiftClassifier(mean_shift=0.5, target_pull=0.25)
    assert stage.centre(tensor(1.0), tensor(2.0), tensor(8.0)) == approx(0.75 * (1 + 3) + 0.25 * 8)


def test_corruption_replaces_one_patch():
    changed = corrupt(torch.zeros(5, 3, 8, 8, dtype=torch.uint8), 0.5).sum(1) > 0
    assert changed.sum((1, 2)).tolist() == [16] * 5
