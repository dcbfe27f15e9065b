"""Learn to paint source images into the target domain, and train on those."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.camera import CameraFitting
from zsda.stages.feature_shift_classifier import FeatureShiftClassifier
from zsda.stages.shift_probe import ShiftProbe
from zsda.stages.translate_classifier import TranslateClassifier
from zsda.stages.translator import TranslatorTraining


def build(features: bool = False) -> dict[str, Stage]:
    if features:
        return {"classifier": FeatureShiftClassifier()} | assessment(features)
    return {
        "translator": TranslatorTraining(),
        "camera": CameraFitting(),
        "shift_probe": ShiftProbe(),
        "classifier": TranslateClassifier(),
    } | assessment(features)
