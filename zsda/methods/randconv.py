"""Random convolutions (Xu et al., ICLR 2021); uses no irrelevant data."""

from zsda.errors import InputError
from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.randconv_classifier import RandConvClassifier


def build(features: bool = False) -> dict[str, Stage]:
    if features:
        raise InputError("randconv filters pixels, and this task uses a backbone; set `input: pixels` in the task")
    return {"classifier": RandConvClassifier()} | assessment(features)
