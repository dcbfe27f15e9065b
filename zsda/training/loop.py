"""The one training loop. It owns precision, learning-rate decay, logging, checkpoints and NaN checks."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from zsda.pipeline.context import Context
from zsda.pipeline.isolation import seed_torch

CHECKPOINT_SECONDS = 30.0
CURVE_POINTS = 40

Net = TypeVar("Net", bound=nn.Module)


class Update(NamedTuple):
    """One optimiser step: `loss` is minimised over that optimiser's parameters only."""

    optimizer: Optimizer
    loss: Tensor
    logged: dict[str, Tensor]


def place(net: Net, ctx: Context) -> Net:
    return net.to(ctx.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def adam(parameters: Iterable[Tensor], lr: float, beta1: float = 0.9, decay: float = 0.0) -> Optimizer:
    return torch.optim.AdamW(parameters, lr, (beta1, 0.999), weight_decay=decay, fused=True)


def sgd(parameters: Iterable[Tensor], lr: float) -> Optimizer:
    return torch.optim.SGD(parameters, lr, momentum=0.9, fused=True)


def autocast(ctx: Context) -> torch.autocast:
    return torch.autocast(ctx.device.type, torch.bfloat16, enabled=ctx.precision == "bf16")


@contextmanager
def inference(ctx: Context) -> Iterator[None]:
    with torch.no_grad(), autocast(ctx):
        yield


def train(
    ctx: Context,
    steps: int,
    step: Callable[[int], Iterator[Update]],
    nets: Sequence[nn.Module],
    optimizers: Sequence[Optimizer],
) -> None:
    """Runs `step` that many times, applying each update that it yields before it goes on.

    Learning rates fall linearly to zero over the second half. `nets` and `optimizers` must be all the
    state that changes: with the seed of each step, they make a resumed run equal an unbroken one.
    """
    first = _resume(ctx, nets, optimizers)  # replaces the optimisers' groups
    groups = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    saved_at = time.monotonic()
    for index in range(first, steps):
        seed_torch(ctx.stage_seed + index, ctx.device)
        for group, lr in groups:
            group["lr"] = lr * min(1.0, 2 * (1 - index / steps))
        logged = _apply(ctx, step(index))
        checkpoint_due = time.monotonic() - saved_at > CHECKPOINT_SECONDS
        if index % max(1, steps // CURVE_POINTS) == 0 or index == steps - 1:
            _check_finite(logged.values(), index)
            ctx.log(index, **{name: value.item() for name, value in logged.items()})
        if checkpoint_due:
            ctx.save_checkpoint({"step": index + 1} | _state(nets, optimizers))
            saved_at = time.monotonic()
    _check_finite((p for net in nets for p in net.parameters()), steps)
    seed_torch(ctx.stage_seed + steps, ctx.device)


def _apply(ctx: Context, updates: Iterator[Update]) -> dict[str, Tensor]:
    logged: dict[str, Tensor] = {}
    while True:
        # Leaving autocast drops its cached bf16 weights, which the update is about to outdate.
        with autocast(ctx):
            update = next(updates, None)
        if update is None:
            return logged
        update.loss.backward(inputs=[p for group in update.optimizer.param_groups for p in group["params"]])
        update.optimizer.step()
        update.optimizer.zero_grad()
        logged |= update.logged


def _check_finite(tensors: Iterable[Tensor], step: int) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise FloatingPointError(f"training diverged by step {step}: NaN or infinity; try a lower lr")


def _state(nets: Sequence[nn.Module], optimizers: Sequence[Optimizer]) -> dict[str, Any]:
    return {
        "nets": [net.state_dict() for net in nets],
        "optimizers": [o.state_dict()["state"] for o in optimizers],
    }


def _resume(ctx: Context, nets: Sequence[nn.Module], optimizers: Sequence[Optimizer]) -> int:
    saved = ctx.load_checkpoint()
    if saved is None:
        return 0
    for net, weights in zip(nets, saved["nets"], strict=True):
        net.load_state_dict(weights)
    for optimizer, state in zip(optimizers, saved["optimizers"], strict=True):
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        for parameter, slots in optimizer.state.items():
            for name, value in slots.items():
                if value.shape == parameter.shape:  # fused optimisers assume the parameter's memory layout
                    slots[name] = torch.empty_like(parameter).copy_(value)
    return saved["step"]
