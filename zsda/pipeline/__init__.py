"""Stages, their graph and keys, the store and the runner. Knows nothing of learning."""
