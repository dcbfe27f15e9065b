"""What this machine computes fastest."""

import torch


def default_precision(gpu: bool) -> str:
    """`bf16` where the hardware has instructions for it; emulated, it is slower than `fp32`."""
    if gpu:
        native = not torch.cuda.is_available() or torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bf16" if native else "fp32"


def describe() -> str:
    """The hardware, for a benchmark's record."""
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    return f"CPU with {torch.backends.cpu.get_cpu_capability()}, {default_precision(False)}"
