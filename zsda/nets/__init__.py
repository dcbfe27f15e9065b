"""Networks. Each takes images of shape (3, side, side) on a -1 to 1 scale, or feature vectors."""
