"""The files of an exported model."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import nn

from zsda.errors import InputError
from zsda.nets.saved import Net, restore

FORMAT = 1
DESCRIPTION = "model.json"
WEIGHTS = "model.safetensors"
ONNX = "model.onnx"
CLASSES = "classes.txt"
SYNTHESIZER = "synthesizer.safetensors"


def write(folder: Path, networks: Mapping[str, nn.Module], classes: list[str], side: int) -> None:
    tensors = {
        f"{name}.{key}": tensor.contiguous()
        for name, net in networks.items()
        for key, tensor in net.state_dict().items()
    }
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(tensors))
    specs = {name: net.spec for name, net in networks.items()}
    description = {"format": FORMAT, "classes": classes, "side": side, "networks": specs}
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")
    (folder / CLASSES).write_text("".join(f"{name}\n" for name in classes), encoding="utf-8")


def describe(folder: Path) -> dict[str, Any]:
    if not (folder / DESCRIPTION).is_file():
        inside = [
            str(path.parent) for pattern in ("*", "*/*") for path in sorted(folder.glob(f"{pattern}/{DESCRIPTION}"))
        ]
        if inside:
            raise InputError(f"{folder} holds {len(inside)} models; name one of them:\n  " + "\n  ".join(inside))
        raise InputError(f"{folder}: no exported model here ({DESCRIPTION} is missing); make one with `zsda export`")
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        is_newer = description["format"] > FORMAT
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{folder / DESCRIPTION} is damaged; copy or export it again") from None
    if is_newer:
        raise InputError(f"{folder} has format {description['format']}, from a newer zsda; upgrade to open it")
    return description


def read_network(folder: Path, name: str, kind: Callable[..., Net], spec: dict[str, Any]) -> Net:
    try:
        with safetensors.safe_open(folder / WEIGHTS, "pt") as file:
            keys = [key for key in file.keys() if key.startswith(f"{name}.")]  # noqa: SIM118
            weights = {key.removeprefix(f"{name}."): file.get_tensor(key) for key in keys}
        return restore(kind, {"spec": spec, "weights": weights})
    except (OSError, RuntimeError, safetensors.SafetensorError):
        raise InputError(f"{folder / WEIGHTS} is missing or damaged; copy or export it again") from None
