"""A model as ONNX, with the preprocessing inside."""

import contextlib
import io
import json
import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class _WithPreprocessing(nn.Module):
    def __init__(self, network: nn.Module, side: int) -> None:
        super().__init__()
        self.network, self.side = network, side

    def forward(self, images: Tensor) -> Tensor:
        pixels = images.permute(0, 3, 1, 2).float()
        for size in ((pixels.shape[2], self.side), (self.side, self.side)):  # Pillow rounds after each axis
            pixels = (F.interpolate(pixels, size, mode="bilinear", antialias=True) + 0.5).floor()
        return self.network(pixels * (2 / 255) - 1).softmax(1)


def write(path: Path, network: nn.Module, side: int, classes: list[str]) -> None:
    """From `images`, uint8 RGB of shape (count, height, width, 3), to `probabilities`."""
    example = torch.zeros(2, side + 3, side + 5, 3, dtype=torch.uint8)
    axes = {0: "count", 1: "height", 2: "width"}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        program = torch.onnx.export(
            _WithPreprocessing(network, side).eval(),
            (example,),
            input_names=["images"],
            output_names=["probabilities"],
            dynamic_shapes={"images": axes},
            verbose=False,
        )
    assert program is not None
    program.model.metadata_props["classes"] = json.dumps(classes)
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.save(path, external_data=False)
