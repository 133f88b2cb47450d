"""The loops that have a vector form, each beside its portable twin."""
