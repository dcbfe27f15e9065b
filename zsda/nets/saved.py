"""A network as part of a stage's result: the arguments that build it, and its weights."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from torch import nn

Net = TypeVar("Net", bound=nn.Module)


def save(net: nn.Module) -> dict[str, Any]:
    return {"spec": net.spec, "weights": net.state_dict()}


def restore(kind: Callable[..., Net], saved: Mapping[str, Any]) -> Net:
    net = kind(**saved["spec"])
    net.load_state_dict(saved["weights"])
    return net
