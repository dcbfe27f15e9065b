"""The stages that judge a method's `classifier`. Every method ends in the same ones."""

from zsda.pipeline.stage import Stage
from zsda.stages.evaluate import Evaluate
from zsda.stages.score import Score
from zsda.stages.validator import PhotographValidator, Validator, ValidatorFeatures

JUDGES = ("validator", "validator_features", "score", "evaluate")
"""No search may reach these, or trials would be judged differently."""


def assessment(features: bool = False) -> dict[str, Stage]:
    """`score`, which needs no target images, and `target_accuracy` where the task has some."""
    validation = {"validator": Validator()}
    if features:
        validation = {"validator": PhotographValidator(), "validator_features": ValidatorFeatures()}  # type: ignore[dict-item]
    return {**validation, "score": Score(), "evaluate": Evaluate()}
