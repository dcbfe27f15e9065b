"""No adaptation: train on the source, and hope."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.source_classifier import SourceClassifier


def build(features: bool = False) -> dict[str, Stage]:
    return {"classifier": SourceClassifier()} | assessment(features)
