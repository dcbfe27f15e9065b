"""Fitting and applying the classifier, which all methods do alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from zsda.nets.classifier import Classifier
from zsda.nets.saved import restore, save
from zsda.pipeline.bounds import BatchSize, Count, Weight
from zsda.pipeline.context import Context
from zsda.training.augment import with_noise
from zsda.training.batches import input_shape, to_input
from zsda.training.loop import Update, adam, inference, place, train

SMOOTHING = 0.1
WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class ClassifierSettings:
    width: Count = 32
    steps: Count = 1500
    batch_size: BatchSize = 128
    lr: Weight = 4e-3
    noise: Weight = 0.0
    """Added to each sample."""

    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "features": {"steps": 300, "lr": 2e-3, "noise": 1.5},
        "smoke": {"width": 8, "steps": 30, "batch_size": 16},
        "paper": {"width": 64, "steps": 10_000},
    }

    def network(self, ctx: Context, labelled: dict[str, Any], adapter: bool = False) -> Classifier:
        shape = input_shape(labelled["images"])
        return place(Classifier(shape, len(labelled["classes"]), self.width, adapter), ctx)

    def fit(self, ctx: Context, labelled: dict[str, Any], batch: Callable[[], tuple[Tensor, Tensor]]) -> dict[str, Any]:
        """Trains on `batch()`: samples, and their class numbers or probabilities."""
        net = self.network(ctx, labelled)
        optimizer = adam(net.parameters(), self.lr, decay=WEIGHT_DECAY)

        def step(_: int) -> Iterator[Update]:
            samples, labels = batch()
            loss = F.cross_entropy(net(with_noise(samples, self.noise)), labels, label_smoothing=SMOOTHING)
            yield Update(optimizer, loss, {"loss": loss})

        train(ctx, self.steps, step, [net], [optimizer])
        return model_of(net, labelled)


def model_of(net: Classifier, labelled: dict[str, Any]) -> dict[str, Any]:
    """The result of a `classifier` stage, as scoring, evaluation and export read it."""
    return {"network": save(net), "classes": labelled["classes"]}


def load_classifier(ctx: Context, result: dict[str, Any]) -> Classifier:
    return place(restore(Classifier, result["network"]), ctx).eval()


def apply(ctx: Context, function: Callable[[Tensor], Tensor], samples: Tensor, exact: bool = False) -> Tensor:
    """`function` on all the samples, a batch at a time. `exact` is fp32, as an exported model computes."""
    with torch.no_grad() if exact else inference(ctx):
        return torch.cat([function(to_input(part.to(ctx.device))).float() for part in samples.split(256)])


def accuracy(logits: Tensor, labels: Tensor) -> float:
    return 100 * int((logits.argmax(1).cpu() == labels.cpu()).sum()) / len(labels)
