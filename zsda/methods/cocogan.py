"""CoCoGAN (Wang and Jiang, ICCV 2019), reimplemented."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.conditional_cogan import ConditionalCoGAN
from zsda.stages.source_classifier import SourceClassifier
from zsda.stages.target_classifier import ConditionalTargetClassifier


def build(features: bool = False) -> dict[str, Stage]:
    return {
        "cogan": ConditionalCoGAN(),
        "source_classifier": SourceClassifier(steps=600),
        "classifier": ConditionalTargetClassifier(),
    } | assessment(features)
