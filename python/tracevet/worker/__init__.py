"""Drives the PyTorch under test, in a process that the binary starts, times and judges."""
