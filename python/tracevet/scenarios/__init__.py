"""Workloads whose right answer is known, each written once for all back ends.

A scenario is one file, named after it with `_` for `-`. The first line of the file is a docstring
that sums it up, and its function `run` is decorated with `@scenario()`. Files whose names start
with `_` are helpers. Every probe imports all of them, so slow imports belong inside functions.
"""
