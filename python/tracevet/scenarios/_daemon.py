"""Stands in for dynolog, the daemon that Kineto polls for requests to trace its process."""

import os
import queue
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tracevet.scenarios._patience import PATIENCE, wait_until
from tracevet.worker.errors import ProfilerError

_HEAD = struct.Struct("=Q32s")  # Of any message: the size of its body, and its type.
_POLL = struct.Struct("=iiq")  # What is asked for, how many process ids follow, and the job.
_ASKS_FOR_TRACES = 2


@dataclass(frozen=True)
class Poll:
    is_idle: bool
    job: int
    pids: tuple[int, ...]  # The process, and then its ancestors.


class Daemon:
    """Listens on a socket in `folder` until the process ends, as Kineto polls until then.

    It answers only with a request. Kineto takes 90 ms of silence to mean that there is none.
    """

    def __init__(self, folder: Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(os.fsencode(folder / "dynolog"))
        self._client = ""
        self._polls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def next_poll(self) -> Poll:
        """One that Kineto makes after this call. By then it has read all that it was sent."""
        self._forget_polls()
        self._receive()  # This one may have been on its way.
        return self._receive()

    def send(self, request: str) -> None:
        """Waits until Kineto asks for a request, as dynolog does, and until it has read it."""
        self._forget_polls()
        wait_until(lambda: self._receive().is_idle, "Kineto still asks for no request")
        self.send_unasked(request)

    def send_unasked(self, request: str) -> None:
        body = request.encode()
        self._socket.sendto(_HEAD.pack(len(body), b"req") + body, self._client)
        self.next_poll()

    def _forget_polls(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._polls.get_nowait()

    def _listen(self) -> None:
        while True:
            message, self._client = self._socket.recvfrom(4096)
            if message[8:].startswith(b"ctxt"):  # An older Kineto registers for each device.
                self._socket.sendto(_HEAD.pack(4, b"ctxt") + struct.pack("=i", 1), self._client)
            else:
                self._polls.put(message)

    def _receive(self) -> Poll:
        try:
            message = self._polls.get(timeout=PATIENCE)
        except queue.Empty:
            raise ProfilerError(f"Kineto has not polled the daemon for {PATIENCE} s") from None
        try:
            size, kind = _HEAD.unpack_from(message)
            wanted, count, job = _POLL.unpack_from(message, _HEAD.size)
            pids = struct.unpack(f"={count}i", message[_HEAD.size + _POLL.size :])
        except struct.error as error:
            raise ProfilerError(f"Kineto sent the daemon a broken poll: {message!r}") from error
        if kind.rstrip(b"\0") != b"req" or size != len(message) - _HEAD.size:
            raise ProfilerError(f"Kineto sent the daemon something that is no poll: {message!r}")
        return Poll(bool(wanted & _ASKS_FOR_TRACES), job, pids)
