"""ZDDA (Peng, Wu and Ernst, ECCV 2018); needs paired irrelevant images."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.target_encoder import TargetEncoder
from zsda.stages.zdda_classifier import PairedClassifier


def build(features: bool = False) -> dict[str, Stage]:
    return {"target_encoder": TargetEncoder(), "classifier": PairedClassifier()} | assessment(features)
