"""The pytest process that is one rank of one test. launch.py starts it, and reads its outcome."""

from __future__ import annotations

import faulthandler
import json
import os
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from tracevet.testing.backend import Backend

ORDERS_VARIABLE = "TRACEVET_RANK_ORDERS"


@dataclass(frozen=True)
class Rank:
    index: int
    world_size: int
    folder: Path  # Empty at first, and shared by the ranks.


def outcome_file(scratch: Path, index: int) -> Path:
    return scratch / f"rank{index}.json"


def log_file(scratch: Path, index: int) -> Path:
    return scratch / f"rank{index}.log"


class RankSession:
    """A plugin that narrows the user's own pytest command to one test, in a process group."""

    def __init__(self, orders: str) -> None:
        self._orders = json.loads(orders)
        self._scratch = Path(self._orders["scratch"])
        index = self._orders["index"]
        self.rank = Rank(index, self._orders["world_size"], self._scratch / "shared")
        self.backend = Backend(self._orders["profile"], self._orders["devices"], index)

    def narrow(self, config: pytest.Config) -> None:
        """Keeps the user's options, but for those that select, spread, pause or report tests."""
        config.args = [self._orders["file"]]
        vars(config.option).update(
            basetemp=str(self._scratch / f"tmp{self.rank.index}"),
            runxfail=True,
            color="no",
            pyargs=False,
            xmlpath=None,
            log_file=os.devnull,
            **dict.fromkeys(["usepdb", "trace", "lf", "stepwise", "cacheclear"], False),
            # Those of pytest-xdist.
            **{"numprocesses": 0, "dist": "no", "tx": [], "distload": False, "looponfail": False},
        )
        # So that a rank which is stopped for running out of time shows where it was.
        log = os.open(log_file(self._scratch, self.rank.index), os.O_WRONLY | os.O_APPEND)
        faulthandler.register(signal.SIGTERM, log, chain=True)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Iterator[None]:
        # Other plugins may edit the test, but have already had their say on whether it runs.
        own = [item for item in items if item.nodeid == self._orders["test"]]
        yield
        items[:] = own

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        import torch.distributed as dist

        device, size = self.backend.device, self.rank.world_size
        dist.init_process_group(
            self.backend.collectives,
            store=dist.FileStore(str(self._scratch / "store"), size),  # type: ignore[attr-defined]
            rank=self.rank.index,
            world_size=size,
            device_id=None if device.type == "cpu" else device,
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            skipped = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
            output = [f"--- {title}\n{text}" for title, text in report.sections]
            self._tell(report.outcome, skipped or "\n".join([report.longreprtext, *output]))
            os._exit(1)  # Its peers may be waiting for it, and tearing down would wait for them.
        if report.when == "teardown":
            import torch.distributed as dist

            if dist.is_initialized():
                dist.barrier()
                dist.destroy_process_group()
            self._tell("passed", "")

    def _tell(self, outcome: str, text: str) -> None:
        path = outcome_file(self._scratch, self.rank.index)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps({"outcome": outcome, "text": text, "at": time.monotonic()}))
        draft.replace(path)
