"""Gives each stage the same start, whatever ran before it in the process."""

import os
import random
from collections.abc import Iterator
from contextlib import chdir, contextmanager

import numpy as np
import torch


@contextmanager
def isolated(seed: int, threads: int, device: torch.device) -> Iterator[None]:
    """Seeds the global generators, and afterwards undoes changes to process-wide settings."""
    environment = dict(os.environ)
    python_state, numpy_state = random.getstate(), np.random.get_state()
    dtype, old_threads = torch.get_default_dtype(), torch.get_num_threads()
    matmul = torch.get_float32_matmul_precision()
    deterministic = torch.are_deterministic_algorithms_enabled()
    gpus = [device] if device.type == "cuda" else []
    with chdir("."), torch.random.fork_rng(gpus), torch.enable_grad():
        random.seed(seed)
        np.random.seed(seed)
        seed_torch(seed, device)
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
            torch.set_default_dtype(dtype)
            torch.set_num_threads(old_threads)
            if torch.get_float32_matmul_precision() != matmul:
                torch.set_float32_matmul_precision(matmul)
            if torch.are_deterministic_algorithms_enabled() != deterministic:
                torch.use_deterministic_algorithms(deterministic)
            if os.environ != environment:
                os.environ.clear()
                os.environ.update(environment)


def seed_torch(seed: int, device: torch.device) -> None:
    """`torch.manual_seed` without its queue of calls for idle devices, which grows with every use."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
