"""A user's pipeline that costs nothing, notes each execution, and can go wrong on request."""

import os
import time
from dataclasses import dataclass

import torch

LEFT_OVER = []


def note(journal, line):
    with open(journal, "a") as file:
        file.write(f"{line}\n")


@dataclass(frozen=True)
class Pretrain:
    journal: str = os.devnull
    width: int = 1
    seconds: float = 0.0

    def run(self, ctx):
        time.sleep(self.seconds)
        note(self.journal, f"pretrain {self.width} {ctx.seed}")
        return {"weights": torch.ones(self.width), "journal": self.journal}


@dataclass(frozen=True)
class Finetune:
    x: float = 0.0
    mode: str = "fine"
    seconds: float = 0.0

    def run(self, ctx, pretrain):
        width = len(pretrain["weights"])
        print(f"tuning {self.x}")
        for step in range(10):
            ctx.log(step=step, progress=self.x + step)
            time.sleep(self.seconds / 10)
        score = self.misbehave(pretrain["journal"], width + self.x + ctx.seed / 10)
        note(pretrain["journal"], f"finetune {width} {self.x} {self.mode} {ctx.seed}")
        return {"metrics": {"other" if self.mode == "silent" else "score": score}}

    def misbehave(self, journal, score):
        if self.mode == "raise" or (self.mode == "flaky" and not os.path.exists(f"{journal}.fixed")):
            raise RuntimeError("it broke")
        if self.mode == "die" or (self.mode == "die once" and not os.path.exists(f"{journal}.died")):
            note(f"{journal}.died", "")
            os._exit(1)
        if self.mode == "hang":
            time.sleep(600)
        if self.mode == "litter":
            score = len(LEFT_OVER) + ("LITTER" in os.environ) + torch.zeros(1).element_size() + float(torch.rand(()))
            LEFT_OVER.append(1)
            os.environ["LITTER"] = "1"
            torch.set_default_dtype(torch.float64)
        return float(self.mode) if self.mode in ("nan", "inf") else score


def build():
    return {"pretrain": Pretrain(), "finetune": Finetune()}
