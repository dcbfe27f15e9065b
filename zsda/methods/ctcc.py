"""The paper's method without the task classifier's term: co-training consistency alone."""

from zsda.methods import shift_transfer
from zsda.pipeline.stage import Stage
from zsda.stages.target_branch import TargetBranch


def build(features: bool = False) -> dict[str, Stage]:
    return shift_transfer.build(features) | {"target_branch": TargetBranch(lambda_task=0.0)}
