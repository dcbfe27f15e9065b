"""Two classifiers that agree on samples of the two tasks and disagree on others (Eqs. 3 to 6)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zsda.nets.cogan import CoGAN
from zsda.nets.heads import CotrainingHead, pool_for_heads
from zsda.nets.saved import restore, save
from zsda.pipeline.bounds import BatchSize, Between, Count, Weight
from zsda.pipeline.context import Context
from zsda.stages.supplementary import MAX_RATIO
from zsda.training.classification import apply
from zsda.training.loop import Update, adam, inference, place, train


def weight_similarity(first: nn.Module, second: nn.Module) -> Tensor:
    """Cosine similarity of two classifiers' parameters (Eq. 4)."""
    one, other = (torch.cat([p.flatten() for p in net.parameters()]) for net in (first, second))
    return one.dot(other) / (one.dot(one) * other.dot(other)).sqrt()


def classification(first: Tensor, second: Tensor, labels: Tensor) -> Tensor:
    """Both classifiers' cross-entropy, summed (Eq. 5)."""
    return F.cross_entropy(first, labels) + F.cross_entropy(second, labels)


def agreement(first: Tensor, second: Tensor) -> Tensor:
    """Mean dot product of the probabilities that two batches of logits stand for (Eq. 6)."""
    return (first.float().softmax(1) * second.float().softmax(1)).sum(1).mean()


@dataclass(frozen=True)
class Cotraining:
    lambda_w: Weight = 0.01
    """Pushes the two classifiers' weights apart."""
    lambda_acc: Weight = 1.0
    """Classifies the labelled source samples."""
    lambda_con: Weight = 0.5
    """Rewards agreement on the irrelevant task."""
    lambda_diff: Weight = 0.5
    """Penalises agreement on supplementary samples."""
    supplementary_ratio: Annotated[float, Between(0.01, MAX_RATIO)] = 2.0
    """Supplementary samples, as a multiple of the N training samples."""
    first_width: Count = 200
    second_width: Count = 50
    steps: Count = 400
    batch_size: BatchSize = 64
    lr: Weight = 1e-3

    presets: ClassVar = {
        "features": {"lambda_con": 0.1, "lambda_diff": 0.1},
        "smoke": {"steps": 6, "batch_size": 8, "first_width": 16, "second_width": 8},
        "paper": {"steps": 3000, "batch_size": 128},
    }

    def loss(self, weights: Tensor, labelled: Tensor, irrelevant: Tensor, supplementary: Tensor) -> Tensor:
        """Eq. 3."""
        return (
            self.lambda_w * weights
            + self.lambda_acc * labelled
            - self.lambda_con * irrelevant
            + self.lambda_diff * supplementary
        )

    def run(
        self, ctx: Context, cogan: dict[str, Any], source_gan: dict[str, Any], supplementary: dict[str, Any]
    ) -> dict[str, Any]:
        interest, irrelevant, unrelated = self.representations(ctx, cogan, source_gan, supplementary)
        labels = supplementary["labels"].to(ctx.device)
        sizes = interest.shape[1], self.first_width, self.second_width, supplementary["classes"]
        heads = [place(CotrainingHead(*sizes), ctx) for _ in range(2)]
        optimizer = adam([p for head in heads for p in head.parameters()], self.lr)
        # Walking the supplementary set in order, with a long enough stride, shows the heads all of it.
        stride = max(self.batch_size, -(-len(unrelated) // self.steps))

        def step(index: int) -> Iterator[Update]:
            rows, others = (
                torch.randint(len(x), (self.batch_size,), device=ctx.device) for x in (interest, irrelevant)
            )
            window = torch.arange(index * stride, (index + 1) * stride, device=ctx.device) % len(unrelated)
            batch = torch.cat([interest[rows], irrelevant[others], unrelated[window]])
            first, second = (head(batch).split([self.batch_size, self.batch_size, stride]) for head in heads)
            with torch.autocast(ctx.device.type, enabled=False):
                weights = weight_similarity(*heads)
            terms = {
                "weights": weights,
                "labelled": classification(first[0], second[0], labels[rows]),
                "irrelevant": agreement(first[1], second[1]),
                "supplementary": agreement(first[2], second[2]),
            }
            yield Update(optimizer, self.loss(**terms), terms)

        train(ctx, self.steps, step, heads, [optimizer])
        with inference(ctx):
            metrics = {
                f"{name}_agreement": agreement(heads[0](samples), heads[1](samples))
                for name, samples in (("irrelevant", irrelevant), ("supplementary", unrelated))
            }
        return {"heads": [save(head) for head in heads], "metrics": metrics}

    def representations(
        self, ctx: Context, cogan: dict[str, Any], source_gan: dict[str, Any], supplementary: dict[str, Any]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """R_l of the labelled, irrelevant and supplementary samples. The discriminators do not train here."""
        beta, alpha = (place(restore(CoGAN, r["gan"]), ctx).eval().discriminator for r in (cogan, source_gan))

        def low(layers: nn.Module, samples: Tensor) -> Tensor:
            return apply(ctx, lambda x: pool_for_heads(layers(x)), samples)

        def both(samples: dict[str, Tensor], count: int | None = None) -> list[Tensor]:
            return [low(beta.source, samples["source"][:count]), low(beta.target, samples["target"][:count])]

        interest = low(alpha.source, supplementary["interest"])
        irrelevant = torch.cat(both(supplementary["irrelevant"]))
        half = max(1, round(self.supplementary_ratio * (len(interest) + len(irrelevant)) / 2))
        return interest, irrelevant, torch.stack(both(supplementary["pool"], half), 1).flatten(0, 1)
