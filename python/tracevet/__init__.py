"""Proves that the PyTorch profiler tells the truth on every back end."""
