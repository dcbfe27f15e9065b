"""ZDDA (Peng, Wu and Ernst, ECCV 2018) and its variant with a domain classifier.

A source encoder is fitted to the frozen target encoder on the irrelevant task while a head learns the task
of interest on top of it. The model is that head on the target encoder.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import torch
from torch.nn import functional as F

from zsda.nets.classifier import Classifier
from zsda.nets.heads import TaskClassifier
from zsda.nets.saved import restore
from zsda.pipeline.bounds import BatchSize, Between, Count, Weight
from zsda.pipeline.context import Context
from zsda.training.adversarial import BETA1, gan_step
from zsda.training.batches import Batches, spread
from zsda.training.classification import ClassifierSettings, apply, model_of
from zsda.training.loop import Update, adam, place, train

SAMPLES = 5000


@dataclass(frozen=True)
class _Simulation:
    lambda_align: Weight = 10.0
    """For matching the target encoder, against 1 for the labels."""
    encoder_layers: Annotated[int, Between(1, 6)] = 3
    """How many of the classifier's layers are the encoder; the rest are the head."""
    steps: Count = 600
    batch_size: BatchSize = 64
    lr: Weight = 2e-3

    presets: ClassVar = {
        name: {k: v for k, v in values.items() if k in ("steps", "batch_size")}
        for name, values in ClassifierSettings.presets.items()
    }

    def fit(
        self,
        ctx: Context,
        target_encoder: dict[str, Any],
        source: dict[str, Any],
        irrelevant: dict[str, Any],
        paired: bool,
    ) -> dict[str, Any]:
        pretrained = restore(Classifier, target_encoder["network"])
        spec: dict[str, Any] = pretrained.spec | {"classes": len(source["classes"])}
        model = Classifier(**spec)
        frozen, head = place(model, ctx).cut(self.encoder_layers)
        frozen.load_state_dict(pretrained.cut(self.encoder_layers)[0].state_dict())
        encoder = copy.deepcopy(frozen)
        wanted = Batches(apply(ctx, frozen.eval(), spread(irrelevant["target"], SAMPLES)), ctx.device)
        labelled = Batches(source["images"], ctx.device, source["labels"])
        unlabelled = Batches(spread(irrelevant["source"], SAMPLES), ctx.device)
        domain_classifier = place(TaskClassifier(wanted.samples.shape[1:], 32), ctx)
        optimizer = adam([*encoder.parameters(), *head.parameters()], self.lr)
        judging = adam(domain_classifier.parameters(), self.lr, BETA1)

        def step(_: int) -> Iterator[Update]:
            rows = unlabelled.indices(self.batch_size)
            samples, labels = labelled.labelled(self.batch_size)
            interest, simulated = encoder(torch.cat([samples, unlabelled.at(rows)])).chunk(2)
            if paired:
                alignment = F.mse_loss(simulated, wanted.at(rows))
            else:
                real = wanted.draw(self.batch_size)
                adversary = gan_step(domain_classifier, (real,), (simulated,), judging, optimizer)
                yield next(adversary)
                alignment = next(adversary).loss
            terms = {"labels": F.cross_entropy(head(interest), labels), "alignment": alignment}
            yield Update(optimizer, terms["labels"] + self.lambda_align * alignment, terms)

        train(ctx, self.steps, step, [encoder, head, domain_classifier], [optimizer, judging])
        return model_of(model, source)


@dataclass(frozen=True)
class PairedClassifier(_Simulation):
    def run(
        self,
        ctx: Context,
        target_encoder: dict[str, Any],
        source: dict[str, Any],
        irrelevant_pairs: dict[str, Any],
    ) -> dict[str, Any]:
        return self.fit(ctx, target_encoder, source, irrelevant_pairs, paired=True)


@dataclass(frozen=True)
class UnpairedClassifier(_Simulation):
    lambda_align: Weight = 1.0
    lr: Weight = 5e-4

    def run(
        self, ctx: Context, target_encoder: dict[str, Any], source: dict[str, Any], irrelevant: dict[str, Any]
    ) -> dict[str, Any]:
        return self.fit(ctx, target_encoder, source, irrelevant, paired=False)
