"""Runs the benchmarks: all of them, or `run.py NAME [OPTIONS]`. See docs/performance.md."""

import importlib
import sys

BENCHMARKS = ("check", "scaling", "suite", "plan")


def main(argv: list[str]) -> None:
    if argv and argv[0] not in BENCHMARKS:
        sys.exit(f"usage: ./dev bench [{'|'.join(BENCHMARKS)} [--help] [OPTIONS]]")
    for name in argv[:1] or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        if status := importlib.import_module(name).main(argv[1:]):
            sys.exit(status)


if __name__ == "__main__":
    main(sys.argv[1:])
