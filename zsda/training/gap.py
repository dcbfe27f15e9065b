"""How differently a network sees the two domains."""

import torch
from torch import Tensor

NEGLIGIBLE = 0.2  # of a full shift


def mean_gap(source: Tensor, target: Tensor) -> float:
    """The distance between two sets' mean features, relative to their spread.

    What chance alone would give for sets of this size is taken off, so equal domains give about 0.
    """
    spreads = [float(features.var(0).sum()) if len(features) > 1 else 0.0 for features in (source, target)]
    by_chance = spreads[0] / len(source) + spreads[1] / len(target)
    distance = float((source.mean(0) - target.mean(0)).square().sum())
    return (max(0.0, distance - by_chance) / (sum(spreads) / 2 + 1e-12)) ** 0.5


def novelty(source: Tensor, target: Tensor) -> float:
    """How much farther a target sample is from the nearest source sample than a source sample is, as a share.

    Two standard errors are taken off. A target that lies within the source gives 0, however their means differ.
    """
    if min(len(source), len(target)) < 4:
        return 0.0
    own, other = (torch.cdist(samples, source[1::2]).min(1).values for samples in (source[::2], target))
    error = (own.var() / len(own) + other.var() / len(other)).sqrt()
    return max(0.0, float((other.mean() - own.mean() - 2 * error) / (own.mean() + 1e-12)))


def need_to_adapt(shift: float, full_shift: float) -> float:
    """Rises, slowly at first, from 0 at a negligible shift to 1 at `full_shift`."""
    return min(1.0, max(0.0, (shift / full_shift - NEGLIGIBLE) / (1 - NEGLIGIBLE))) ** 2 if full_shift else 1.0
