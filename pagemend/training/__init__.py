"""The training set and fine-tuning."""
