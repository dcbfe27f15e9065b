"""ZDDA's first step: an encoder for the target domain, trained on the irrelevant task."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from torch import nn
from torch.nn import functional as F

from zsda.nets.saved import save
from zsda.pipeline.bounds import Count
from zsda.pipeline.context import Context
from zsda.training.augment import with_noise
from zsda.training.batches import Batches
from zsda.training.classification import ClassifierSettings
from zsda.training.loop import Update, adam, place, train


@dataclass(frozen=True)
class TargetEncoder(ClassifierSettings):
    """Learns the irrelevant task's labels, as in the original; without labels, to reconstruct its input."""

    steps: Count = 300

    def run(
        self, ctx: Context, irrelevant: dict[str, Any], irrelevant_labels: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        labels = irrelevant_labels["target"] if irrelevant_labels else None
        batches = Batches(irrelevant["target"], ctx.device, labels)
        classes = 1 if labels is None else int(labels.max()) + 1
        net = self.network(ctx, {"images": irrelevant["target"], "classes": range(classes)}, adapter=True)
        decoder = place(nn.Linear(net.head.in_features, batches.draw(1).numel()), ctx)
        optimizer = adam([*net.parameters(), *decoder.parameters()], self.lr)

        def step(_: int) -> Iterator[Update]:
            if labels is None:
                samples = batches.draw(self.batch_size)
                loss = F.mse_loss(decoder(net.encoder(with_noise(samples, self.noise))), samples.flatten(1))
            else:
                samples, classes = batches.labelled(self.batch_size)
                loss = F.cross_entropy(net(with_noise(samples, self.noise)), classes)
            yield Update(optimizer, loss, {"loss": loss})

        train(ctx, self.steps, step, [net, decoder], [optimizer])
        return {"network": save(net)}
