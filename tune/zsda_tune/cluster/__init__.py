"""Running on machines that share no disk."""
