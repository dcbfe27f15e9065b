"""The target branch for the task of interest: Eq. 7, in turn with the source branch's own GAN loss."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor
from torch.optim import Optimizer

from zsda.nets.cogan import CoGAN, Discriminator
from zsda.nets.heads import CotrainingHead, TaskClassifier, pool_for_heads
from zsda.nets.saved import restore, save
from zsda.pipeline.bounds import BatchSize, Count, Steps, Weight
from zsda.pipeline.context import Context
from zsda.stages.cotraining import agreement
from zsda.stages.source_gan import SourceBranch
from zsda.training.adversarial import BETA1, freeze, log_loss
from zsda.training.batches import Batches
from zsda.training.correspondence import Correspondence
from zsda.training.loop import Update, adam, inference, place, sgd, train
from zsda.training.pictures import COLUMNS, show_rows

SHIFT_POOL = 768


def shift(discriminator: Discriminator, low: Tensor) -> Tensor:
    """The domain shift δ_h = R_h(x_t) − R_h(x_s), from R_l of source samples and then of their pairs."""
    source, target = discriminator.high(low).chunk(2)
    return target - source


def task_loss(interest: Tensor, irrelevant: Tensor) -> Tensor:
    """L_clf: the task classifier's loss, from its logits on the shifts of each task."""
    return log_loss(interest, 1.0) + log_loss(irrelevant, 0.0)


@dataclass(frozen=True)
class TargetBranch:
    lambda_con: Weight = 0.01
    """Rewards the co-training classifiers' agreement on synthesised target images."""
    lambda_task: Weight = 1.0
    """Rewards a shift that the task classifier takes for the irrelevant task's."""
    lambda_correspondence: Weight = 0.0
    """Rewards synthesised pairs that a correspondence classifier accepts."""
    tune_discriminator: bool = False
    """Lets Eq. 7 move the discriminator too, as in the paper. Otherwise `cogan`'s measures both shifts."""
    optimizer: Literal["adam", "sgd"] = "adam"
    """For Eq. 7 and the task classifier. The paper has SGD at 2e-4 for both."""
    steps: Steps = 150
    batch_size: BatchSize = 32
    lr: Weight = 3e-5
    shared_lr: Weight = 5e-5
    """Eq. 7's rate for the shared layers; `lr` is for the target's own. At 2e-4 it undoes what they know."""
    task_lr: Weight = 5e-4
    task_width: Count = 32
    source_lr: Weight = 3e-4
    """For the source branch's own GAN loss."""

    presets: ClassVar = {
        "smoke": {"steps": 3, "batch_size": 8, "task_width": 4},
        "paper": {"steps": 2000, "batch_size": 128, "task_width": 64},
    }

    def loss(self, agreed: Tensor, task_logits: Tensor) -> Tensor:
        """Eq. 7, with agreement maximised, and −L_clf in the form that does not saturate."""
        return -self.lambda_con * agreed + self.lambda_task * log_loss(task_logits, 0.0)

    def run(
        self,
        ctx: Context,
        cogan: dict[str, Any],
        source_gan: dict[str, Any],
        cotraining: dict[str, Any],
        source: dict[str, Any],
    ) -> dict[str, Any]:
        n = self.batch_size
        teacher, gan = (place(restore(CoGAN, result["gan"]), ctx) for result in (cogan, source_gan))
        heads = [place(restore(CotrainingHead, head), ctx) for head in cotraining["heads"]]
        freeze(teacher, *heads)
        with inference(ctx):
            known_pairs = teacher.generator.pairs(SHIFT_POOL)
            known_shifts = Batches(shift(teacher.discriminator, teacher.discriminator.low(*known_pairs)), ctx.device)
        branch = SourceBranch(gan, Batches(source["images"], ctx.device), source_gan["anchored"], self.source_lr)
        gan.generator.target.eval()  # another task's batch statistics would change what these layers compute
        discriminator = gan.discriminator if self.tune_discriminator else teacher.discriminator
        task_classifier = place(TaskClassifier(known_shifts.samples.shape[1:], self.task_width), ctx)
        correspondence = Correspondence(ctx, gan.spec["shape"])
        optimizer, task_optimizer = self.optimizers(gan, task_classifier)

        def step(_: int) -> Iterator[Update]:
            yield from branch.step(n)
            pairs = gan.generator.pairs(n)
            low = discriminator.low(*pairs)
            delta = shift(discriminator, low)
            loss = task_loss(*task_classifier(torch.cat([delta.detach(), known_shifts.draw(n)])).chunk(2))
            yield Update(task_optimizer, loss, {"task_classifier": loss})
            target = pool_for_heads(low[n:])
            agreed = agreement(heads[0](target), heads[1](target))
            loss = self.loss(agreed, task_classifier(delta))
            if self.lambda_correspondence:
                rows = known_shifts.indices(n)
                yield correspondence.update(known_pairs[0][rows], known_pairs[1][rows])
                loss = loss + self.lambda_correspondence * correspondence.loss(*pairs)
            yield Update(optimizer, loss, {"loss": loss, "agreement": agreed})

        optimizers = [*branch.optimizers, task_optimizer, correspondence.optimizer, optimizer]
        train(ctx, self.steps, step, [gan, task_classifier, correspondence.net], optimizers)
        with inference(ctx):
            shown = gan.eval().generator.pairs(COLUMNS)
            show_rows(ctx, "real_then_synthesised", branch.images.draw(COLUMNS), *shown)
        return {"gan": save(gan), "condition": 0.0}

    def optimizers(self, gan: CoGAN, task_classifier: TaskClassifier) -> tuple[Optimizer, Optimizer]:
        """For Eq. 7, and for the task classifier."""
        make = sgd if self.optimizer == "sgd" else partial(adam, beta1=BETA1)
        private, shared = [*gan.generator.target.parameters()], [*gan.generator.shared.parameters()]
        if self.tune_discriminator:
            private += gan.discriminator.target.parameters()
            shared += gan.discriminator.shared[0].parameters()
        optimizer = make(private, self.lr)
        optimizer.add_param_group({"params": shared, "lr": self.shared_lr})
        return optimizer, make(task_classifier.parameters(), self.task_lr)
