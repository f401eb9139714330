"""Sampling, local updates, averaging rules, the two engines, and measures."""
