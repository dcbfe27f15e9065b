"""One CoGAN step on the tuned path, beside the same step written plainly. Needs only `zsda/`."""

import argparse
import statistics
import time

import torch
from torch.utils.data import DataLoader, TensorDataset

from zsda import Context
from zsda.nets.cogan import CoGAN
from zsda.stages.cogan import IrrelevantCoGAN
from zsda.training.adversarial import discriminator_loss, generator_loss, veiled
from zsda.training.hardware import default_precision, describe

WARM_UP = 5


def plain(stage, images, device, ticks):
    """fp32, a DataLoader, stock Adam, and a pass through the shared layers for each batch."""
    gan = CoGAN([3, 28, 28], stage.width, [5, 5], True, [False, False]).to(device)
    judge, generator = gan.discriminator, gan.generator
    judging, drawing = (torch.optim.Adam(net.parameters(), stage.lr, (0.5, 0.999)) for net in (judge, generator))
    loader = DataLoader(TensorDataset(images, images), stage.batch_size, shuffle=True, drop_last=True)
    for _, batch in zip(range(stage.steps), loader, strict=False):
        real = [veiled(x.to(device) / 127.5 - 1) for x in batch]
        z = torch.randn(stage.batch_size, 65, device=device)
        fake = [veiled(private(generator.shared(z))) for private in (generator.source, generator.target)]
        domains = list(zip((judge.source, judge.target), real, fake, strict=True))
        judging.zero_grad()
        sum(discriminator_loss(judge.shared(low(r)), judge.shared(low(f.detach()))) for low, r, f in domains).backward()
        judging.step()
        drawing.zero_grad()
        loss = sum(generator_loss(judge.shared(low(f))) for low, _, f in domains)
        loss.backward()
        drawing.step()
        loss.item()
        ticks.append(time.perf_counter())


def tuned(stage, images, device, ticks):
    precision = default_precision(device.type == "cuda")
    ctx = Context("cogan", 0, device, precision, on_log=lambda *_: ticks.append(time.perf_counter()))
    stage.run(ctx, {"source": images, "target": images})


def compare(device, width=32, batch_size=32, rounds=5):
    """Median milliseconds of a step. The two take turns, so that both meet the same load."""
    stage = IrrelevantCoGAN(width=width, batch_size=batch_size, steps=WARM_UP + 20)  # short enough to log every step
    images = torch.randint(256, (20_000, 3, 28, 28), dtype=torch.uint8)
    steps = {plain: [], tuned: []}
    for _ in range(rounds):
        for way, found in steps.items():
            way(stage, images, torch.device(device), ticks := [])
            found += [1000 * (b - a) for a, b in zip(ticks[WARM_UP:], ticks[WARM_UP + 1 :], strict=False)]
    slow, fast = map(statistics.median, steps.values())
    return (
        f"{describe()}, width {width}, batch {batch_size}: plain {slow:.1f} ms, tuned {fast:.1f} ms, {slow / fast:.2f}x"
    )


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    torch.set_num_threads(1)
    print(compare("cuda" if torch.cuda.is_available() else "cpu"))


if __name__ == "__main__":
    main()
