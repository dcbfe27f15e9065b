"""The paper's four domains, made from gray images."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def crops(photographs: Sequence[np.ndarray], count: int, side: int) -> Tensor:
    """Random square crops of shape (count, 3, side, side) from photographs of shape (height, width, 3)."""
    result = np.empty((count, 3, side, side), np.uint8)
    which = torch.randint(len(photographs), (count,)).numpy()
    where = torch.rand(count, 2).numpy()
    for index, photograph in enumerate(photographs):
        windows = np.lib.stride_tricks.sliding_window_view(photograph, (side, side), (0, 1))
        rows = np.flatnonzero(which == index)
        top, left = (where[rows] * windows.shape[:2]).astype(int).T
        result[rows] = windows[top, left]
    return torch.from_numpy(result)


def render(images: Tensor, domain: str, photographs: Sequence[np.ndarray] = ()) -> Tensor:
    """uint8 images of shape (count, 1, side, side) as they look in `domain`."""
    if domain == "negative":
        return 255 - images
    if domain == "edge":
        import cv2

        return torch.from_numpy(np.stack([cv2.Canny(image[0], 100, 200) for image in images.numpy()]))[:, None]
    if domain == "color":
        backgrounds = crops(photographs, len(images), images.shape[2])
        return torch.maximum(backgrounds, images) - torch.minimum(backgrounds, images)
    return images
