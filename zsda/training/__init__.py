"""The training loop, batches, device and precision."""
