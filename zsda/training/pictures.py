"""Grids of images for people to look at."""

import torch
from torch import Tensor

from zsda.pipeline.context import Context
from zsda.training.batches import to_pixels

COLUMNS = 12


def show_rows(ctx: Context, name: str, *rows: Tensor) -> None:
    """Keeps a grid with one row for each batch. Feature vectors have no picture."""
    if rows[0].dim() == 4:
        count = min(COLUMNS, *map(len, rows))
        cells = torch.stack([to_pixels(row[:count].detach()) for row in rows])
        framed = torch.nn.functional.pad(cells, (1, 1, 1, 1), value=128)
        grid = framed.permute(2, 0, 3, 1, 4).flatten(1, 2).flatten(2, 3)
        ctx.image(name, grid.repeat_interleave(2, 1).repeat_interleave(2, 2))
