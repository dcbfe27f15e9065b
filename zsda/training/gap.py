"""How differently a network sees the two domains."""

from torch import Tensor


def mean_gap(source: Tensor, target: Tensor) -> float:
    """The distance between two sets' mean features, relative to their spread.

    What chance alone would give for sets of this size is taken off, so equal domains give about 0.
    """
    spreads = [float(features.var(0).sum()) if len(features) > 1 else 0.0 for features in (source, target)]
    by_chance = spreads[0] / len(source) + spreads[1] / len(target)
    distance = float((source.mean(0) - target.mean(0)).square().sum())
    return (max(0.0, distance - by_chance) / (sum(spreads) / 2 + 1e-12)) ** 0.5


def need_to_adapt(shift: float, full_shift: float) -> float:
    """Rises from 0 at half of `full_shift` to 1 at all of it."""
    return min(1.0, max(0.0, 2 * shift / full_shift - 1)) if full_shift else 1.0
