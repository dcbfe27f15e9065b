"""`zsda init`: checks a user's folders, and writes a sweep file for them."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from zsda.data import layouts
from zsda.data.image_tasks import folder_task
from zsda.data.images import batches
from zsda.errors import InputError

_TEMPLATE = """\
# Run this with `zsda sweep`; run it again to resume. `zsda list` shows the methods and their parameters.
method: translate
preset: cpu  # smoke checks the set-up in seconds; paper is for a GPU

task:  # paths are relative to this file
{task}
  # The images are {treatment}.
  # To change that, set `input` (pixels or features) or `image_size` here.

search:  # a list of choices, or a range
{search}
enqueue: [{{}}]  # the defaults go first
objective: score  # ranks trials without target images of your classes
trials: 12
"""
_NOTES = {
    "source": "labelled images from the old domain, as CLASS/IMAGE",
    "irrelevant_source": "other things, from the old domain",
    "irrelevant_target": "other things, from the new domain",
    "target_test": "only ever reported; nothing is trained or chosen on it",
}
_PIXELS = """\
  classifier.translated: {low: 0, high: 0.8}  # the translator's share, beside the random painters
  classifier.untouched: {low: 0, high: 0.5}
  classifier.lr: {low: 1e-3, high: 1e-2, log: true}"""
_FEATURES = """\
  # backbone.name: [vit_small_patch14_dinov2.lvd142m, resnet18.a1_in1k]  # any timm models
  classifier.mean_shift: {low: 0, high: 1}  # how much of the irrelevant task's shift to carry over
  classifier.target_pull: {low: 0, high: 0.8}
  classifier.noise: {low: 0.5, high: 2.5}"""


def init(folders: Mapping[str, Path], out: Path) -> list[list[str]]:
    """`folders` has the keys of a folder task. Gives a table of the counts."""
    if out.exists():
        raise InputError(f"{out} exists already; name another file with --out")
    task = folder_task(**{role: Path(os.path.abspath(path)) for role, path in folders.items()})  # type: ignore[arg-type]
    counts: dict[str, Counter[str]] = {}
    for role, path in folders.items():
        if role.startswith("irrelevant"):
            images = layouts.unlabelled(path)
            counts[role] = Counter({"(unlabelled)": len(images)})
        else:
            found = layouts.labelled(path)
            images, counts[role] = found.images, Counter(found.labels)
        for _ in batches(images, len(images), 16, role):
            pass  # a broken image raises
    relative = {role: Path(os.path.relpath(path, out.parent)).as_posix() for role, path in folders.items()}
    lines = [f"  {role}: {json.dumps(path, ensure_ascii=False)}  # {_NOTES[role]}" for role, path in relative.items()]
    treatment = f"scaled to {task.side} pixels" + (" and go through a pretrained backbone" if task.features else "")
    text = _TEMPLATE.format(task="\n".join(lines), treatment=treatment, search=_FEATURES if task.features else _PIXELS)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, encoding="utf-8")
    names = [*sorted(counts["source"]), "(unlabelled)"]
    return [
        ["class", *counts],
        *([name, *(str(count[name] or "") for count in counts.values())] for name in names),
    ]
