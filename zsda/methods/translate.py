"""Learn to paint source images into the target domain, and train on those."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.translate_classifier import TranslateClassifier
from zsda.stages.translator import TranslatorTraining


def build(features: bool = False) -> dict[str, Stage]:
    return {"translator": TranslatorTraining(), "classifier": TranslateClassifier()} | assessment(features)
