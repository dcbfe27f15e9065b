"""Accuracy on the task's target-domain images. It is reported, and steers nothing."""

from dataclasses import dataclass
from typing import Any

from zsda.pipeline.context import Context
from zsda.training.classification import accuracy, apply, load_classifier


@dataclass(frozen=True)
class Evaluate:
    def run(self, ctx: Context, classifier: dict[str, Any], target_test: dict[str, Any]) -> dict[str, Any]:
        logits = apply(ctx, load_classifier(ctx, classifier), target_test["images"], exact=True)
        return {"metrics": {"target_accuracy": accuracy(logits, target_test["labels"])}}
