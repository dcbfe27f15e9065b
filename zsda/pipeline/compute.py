"""Runs one stage and stores its result."""

import base64
import io
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from PIL import Image

from zsda.errors import InputError
from zsda.pipeline.context import Context
from zsda.pipeline.graph import TARGET_TEST, Node
from zsda.pipeline.isolation import isolated
from zsda.pipeline.keys import Keys
from zsda.pipeline.serialize import decode, encode
from zsda.pipeline.stage import Stage
from zsda.pipeline.store import Entry, Store, checkpoint_name

MAX_CURVE_POINTS = 500


@dataclass(frozen=True)
class Runtime:
    """Where and how stages compute."""

    device: str = "cpu"
    precision: str = "fp32"
    threads: int = 1
    localise: Callable[[Stage], Stage] | None = None
    """Gives a stage whose paths lead to copies on this machine."""


def compute(
    node: Node,
    digests: dict[str, str],
    seed: int,
    store: Store,
    runtime: Runtime,
    on_log: Callable[[int, dict[str, float]], None],
) -> Entry:
    """Inputs always come from the store, so a fresh result and a reused one look alike downstream."""
    start = time.perf_counter()
    stage = runtime.localise(node.stage) if runtime.localise else node.stage
    checkpoint = checkpoint_name(node.key, digests)
    inputs = {argument: store.load(digest) for argument, digest in digests.items()}
    seeded = getattr(node.stage, "seeded", True)
    ctx = Context(
        node.name,
        seed if seeded else 0,
        torch.device(runtime.device),
        runtime.precision if seeded else "fp32",
        on_log=on_log,
    )

    def save_checkpoint(state: dict[str, Any]) -> None:
        progress = {"state": state, "curves": ctx.curves, "seconds": time.perf_counter() - start}
        store.save_checkpoint(checkpoint, encode(progress))

    def load_checkpoint() -> dict[str, Any] | None:
        nonlocal start
        if (data := store.checkpoint(checkpoint)) is None:
            return None
        progress = decode(data)
        ctx.curves, start = progress["curves"], time.perf_counter() - progress["seconds"]
        return progress["state"]

    ctx.save_checkpoint, ctx.load_checkpoint = save_checkpoint, load_checkpoint
    with isolated(ctx.stage_seed, runtime.threads, ctx.device):
        result = stage.run(ctx, **inputs)
    del inputs
    if Keys().plain(stage) != node.fields:
        raise InputError(f"the files that stage {node.name} reads changed after the run started")
    metrics = _metrics(node, result)
    digest, size = store.put(result)
    entry = Entry(
        stage=node.name,
        key=node.key,
        inputs=digests,
        digest=digest,
        size=size,
        seconds=time.perf_counter() - start,
        metrics=metrics,
        curves={name: _thinned(points) for name, points in ctx.curves.items()},
        images={name: _png(pixels) for name, pixels in ctx.images.items()},
    )
    store.commit(entry)
    return entry


def _metrics(node: Node, result: Any) -> dict[str, float]:
    if not isinstance(result, Mapping):
        raise TypeError(f"run() must return a dict, not {type(result).__name__}")
    try:
        metrics = {str(name): float(value) for name, value in result.get("metrics", {}).items()}
    except (AttributeError, TypeError, ValueError):
        raise TypeError(f"`metrics` must be a dict of numbers, got {result['metrics']!r}") from None
    if "score" in metrics and TARGET_TEST in node.inputs.values():
        raise InputError(f"stage {node.name} reads {TARGET_TEST}, so it may not report `score`")
    return metrics


def _thinned(points: list[tuple[int, float]]) -> list[tuple[int, float]]:
    stride = -(-len(points) // MAX_CURVE_POINTS)
    return points[::-stride][::-1]


def _png(pixels: torch.Tensor) -> str:
    buffer = io.BytesIO()
    Image.fromarray(pixels.permute(1, 2, 0).cpu().numpy()).save(buffer, "PNG")
    return base64.b64encode(buffer.getvalue()).decode()
