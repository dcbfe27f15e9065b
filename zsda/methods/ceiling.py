"""Trains on labelled target images: a reference, never a candidate."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.ceiling_classifier import CeilingClassifier


def build(features: bool = False) -> dict[str, Stage]:
    return {"classifier": CeilingClassifier()} | assessment(features)
