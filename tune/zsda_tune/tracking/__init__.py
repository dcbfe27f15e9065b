"""MLflow as a mirror of the record: a parent run for the study, and a child run for each trial."""
