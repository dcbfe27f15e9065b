"""A stage's result as bytes: tensors in safetensors, the rest as JSON in the same file. No pickles."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.torch
import torch

_TREE = "tree"


def encode(result: Mapping[str, Any]) -> bytes:
    return safetensors.torch.save(_flattened(result))


def decode(data: bytes) -> dict[str, Any]:
    return _rebuilt(safetensors.torch.load(data))


def write(result: Mapping[str, Any], path: str) -> None:
    """As `encode`, without a copy in memory."""
    safetensors.torch.save_file(_flattened(result), path)


def read(path: str) -> dict[str, Any]:
    """Maps the file, so only what a stage touches takes memory."""
    return _rebuilt(safetensors.torch.load_file(path))


def _flattened(result: Mapping[str, Any]) -> dict[str, torch.Tensor]:
    tensors: dict[str, torch.Tensor] = {}
    spans: defaultdict[int, list[range]] = defaultdict(list)

    def keep(tensor: torch.Tensor) -> str:
        tensor = tensor.detach().cpu().contiguous()
        span = range(tensor.data_ptr(), tensor.data_ptr() + tensor.nbytes)
        taken = spans[tensor.untyped_storage().data_ptr()]
        if any(span.start < other.stop and other.start < span.stop for other in taken) or not span:
            tensor = tensor.clone()  # safetensors refuses tensors that overlap
        else:
            taken.append(span)
        tensors[name := str(len(tensors))] = tensor
        return name

    def tree(value: Any, where: str) -> Any:
        if isinstance(value, torch.Tensor):
            return {"tensor": keep(value)}
        if isinstance(value, np.ndarray):
            return {"array": keep(torch.from_numpy(value.copy()))}
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Mapping):
            return {"dict": [[tree(k, where), tree(v, f"{where}[{k!r}]")] for k, v in value.items()]}
        if isinstance(value, list | tuple):
            items = [tree(item, where) for item in value]
            return items if isinstance(value, list) else {"tuple": items}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        raise TypeError(
            f"{where} is a {type(value).__name__}; a stage returns tensors and JSON values "
            "(for a network, its state_dict())"
        )

    layout = json.dumps(tree(result, "result")).encode()
    tensors[_TREE] = torch.frombuffer(bytearray(layout), dtype=torch.uint8)
    return tensors


def _rebuilt(tensors: dict[str, torch.Tensor]) -> dict[str, Any]:
    def build(node: Any) -> Any:
        if isinstance(node, list):
            return [build(item) for item in node]
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        if kind == "dict":
            return {build(k): build(v) for k, v in content}
        if kind == "tuple":
            return tuple(build(content))
        return tensors[content] if kind == "tensor" else tensors[content].numpy()

    return build(json.loads(tensors[_TREE].numpy().tobytes()))
