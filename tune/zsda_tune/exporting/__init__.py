"""A trial as a folder: its configuration, its models and their cards."""
