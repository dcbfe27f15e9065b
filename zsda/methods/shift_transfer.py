"""Wang and Jiang (ECCV 2020): carry the domain shift from one coupled GAN to another."""

from zsda.pipeline.stage import Stage
from zsda.stages.assessment import assessment
from zsda.stages.cogan import IrrelevantCoGAN
from zsda.stages.cotraining import Cotraining
from zsda.stages.source_classifier import SourceClassifier
from zsda.stages.source_gan import SourceGAN
from zsda.stages.supplementary import Supplementary
from zsda.stages.target_branch import TargetBranch
from zsda.stages.target_classifier import TargetClassifier


def build(features: bool = False) -> dict[str, Stage]:
    return {
        "cogan": IrrelevantCoGAN(),
        "source_gan": SourceGAN(),
        "supplementary": Supplementary(),
        "cotraining": Cotraining(),
        "target_branch": TargetBranch(),
        "source_classifier": SourceClassifier(steps=600),
        "classifier": TargetClassifier(),
    } | assessment(features)
