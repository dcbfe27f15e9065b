"""A classifier that tells whether a source sample and a target sample show the same thing.

The paper names it as future work. It learns from the irrelevant task's synthesised pairs, and then
asks the same of the pairs synthesised for the task of interest.
"""

import torch
from torch import Tensor

from zsda.nets.heads import TaskClassifier
from zsda.pipeline.context import Context
from zsda.training.adversarial import log_loss
from zsda.training.loop import Update, adam, place

WIDTH = 32
LR = 2e-3


class Correspondence:
    def __init__(self, ctx: Context, shape: list[int]) -> None:
        self.net = place(TaskClassifier([2 * shape[0], *shape[1:]], WIDTH), ctx)
        self.optimizer = adam(self.net.parameters(), LR)

    def logits(self, source: Tensor, target: Tensor) -> Tensor:
        return self.net(torch.cat([source, target], 1))

    def update(self, source: Tensor, target: Tensor) -> Update:
        """True pairs against the same samples paired wrongly."""
        source, target = source.detach(), target.detach()
        loss = log_loss(self.logits(source, target), 1.0) + log_loss(self.logits(source, target.roll(1, 0)), 0.0)
        return Update(self.optimizer, loss, {"correspondence_classifier": loss})

    def loss(self, source: Tensor, target: Tensor) -> Tensor:
        """Low when each target sample matches its source sample. Only the target has to move."""
        return log_loss(self.logits(source.detach(), target), 1.0)
