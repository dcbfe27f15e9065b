"""ZDDA with a domain classifier in place of the pairs."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.target_encoder import TargetEncoder
from zsda.stages.zdda_classifier import UnpairedClassifier


def build(features: bool = False) -> dict[str, Stage]:
    return {"target_encoder": TargetEncoder(), "classifier": UnpairedClassifier()} | assessment(features)
