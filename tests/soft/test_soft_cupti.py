"""The stand-in for CUPTI, as a client sees it: no kinder than cupti_activity.h says that it is."""

import ctypes
import struct
from collections import namedtuple
from ctypes import CFUNCTYPE, POINTER, byref, c_size_t, c_uint32, c_uint64, c_void_p

import torch
from soft_traces import MILLISECOND

from tracevet import softdev

TRACER = "cupti"
# CUPTI's numbers, which never change.
MEMCPY, MEMSET, DRIVER, RUNTIME, KERNEL, CUDA_EVENT, SYNC, EXTERNAL_ID = 1, 2, 4, 5, 10, 36, 38, 39
RUNTIME_DOMAIN, API_EXIT, CUSTOM0, FORCED = 2, 1, 3, 1
CUDA_LAUNCH_KERNEL, CU_LAUNCH_KERNEL = 211, 307

Request = CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))
Complete = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p, c_size_t, c_size_t)
Callback = CFUNCTYPE(None, c_void_p, c_uint32, c_uint32, POINTER(c_uint32))
# A call has its callback id in the second word, and a kernel its end in the fifth.
Record = namedtuple("Record", "kind callback end")


class Client:
    """Lends buffers that take so many records each, until it has none left."""

    def __init__(self, *kinds, records=0, buffers=100):
        torch.soft.synchronize()
        self.cupti, self.delivered, self._lent = softdev._tracer_library, [], []
        self._records, self._buffers = records, buffers
        self._callbacks = Request(self._lend), Complete(self._take_back)
        self.attach(*kinds)

    def attach(self, *kinds):
        assert self.cupti.cuptiActivityRegisterCallbacks(*self._callbacks) == 0
        assert [self.cupti.cuptiActivityEnable(kind) for kind in kinds] == [0] * len(kinds)

    def flush(self, flag=0):
        """What has been delivered since the last time."""
        assert self.cupti.cuptiActivityFlushAll(flag) == 0
        taken, self.delivered = self.delivered, []
        return taken

    def finish(self):
        torch.soft.synchronize()
        return self.flush()

    def _lend(self, buffer, size, most_records):
        if len(self._lent) < self._buffers:
            self._lent.append(ctypes.create_string_buffer(1 << 16))
            buffer[0], size[0] = ctypes.addressof(self._lent[-1]), 1 << 16
            most_records[0] = self._records

    def _take_back(self, _context, _stream, buffer, _size, valid):
        at = c_void_p()
        while self.cupti.cuptiActivityGetNextRecord(c_void_p(buffer), valid, byref(at)) == 0:
            self.delivered.append(Record(*struct.unpack("II16xQ", ctypes.string_at(at, 32))))


def kinds(records):
    return sorted(record.kind for record in records)


def test_only_enabled_kinds_are_recorded_and_only_once_flushed():
    vector = torch.ones(8, device="soft")
    client = Client(KERNEL, MEMSET)

    vector.neg_().zero_().cpu()
    torch.soft.synchronize()
    assert client.delivered == []
    assert kinds(client.flush()) == [MEMSET, KERNEL]

    client.cupti.cuptiActivityDisable(KERNEL)
    client.cupti.cuptiActivityEnable(MEMCPY)
    vector.neg_().cpu()
    assert kinds(client.finish()) == [MEMCPY]


def test_events_are_recorded_only_on_request():
    client = Client(SYNC)
    torch.soft.current_stream().record_event().synchronize()
    is_unasked = tuple(map(int, torch.version.cuda.split("."))) < (12, 9)
    assert (CUDA_EVENT in kinds(client.finish())) == is_unasked

    client.attach(CUDA_EVENT)
    torch.soft.current_stream().record_event().synchronize()
    assert kinds(client.finish()) == [CUDA_EVENT, SYNC, SYNC]


def test_unfinished_work_holds_its_buffer_back_unless_forced():
    client = Client(KERNEL)
    with torch.soft.stream(torch.soft.Stream()):
        torch.soft._sleep(3_600_000 * MILLISECOND)
    torch.ones(1, device="soft").item()

    assert client.flush() == []
    assert [record.end > 0 for record in client.flush(FORCED)] == [False, True]


def test_a_later_buffer_overtakes_and_a_launch_is_parted_from_its_ids():
    client = Client(KERNEL, EXTERNAL_ID, records=1)
    client.cupti.cuptiActivityPushExternalCorrelationId(CUSTOM0, c_uint64(7))
    for stream, milliseconds in ((torch.soft.Stream(), 3_600_000), (None, 0)):
        with torch.soft.stream(stream):
            torch.soft._sleep(milliseconds * MILLISECOND)
    torch.soft.current_stream().synchronize()

    assert [record.kind for record in client.flush()] == [EXTERNAL_ID, EXTERNAL_ID, KERNEL]
    assert client.flush(FORCED)[0].kind == KERNEL


def test_records_are_dropped_and_counted_when_buffers_run_out():
    vector, dropped = torch.ones(8, device="soft"), c_size_t()
    client = Client(KERNEL, records=3, buffers=2)

    for _ in range(10):
        vector.neg_()

    assert len(client.finish()) == 6
    for count in (4, 0):
        client.cupti.cuptiActivityGetNumDroppedRecords(None, 0, byref(dropped))
        assert dropped.value == count


def test_a_launch_is_the_runtimes_or_the_drivers_and_can_be_left_out():
    vector = torch.ones(8, device="soft")
    client = Client(RUNTIME, DRIVER)

    def launches():
        vector.neg_().sinc_()
        calls = {(record.kind, record.callback) for record in client.finish()}
        return calls & {(RUNTIME, CUDA_LAUNCH_KERNEL), (DRIVER, CU_LAUNCH_KERNEL)}

    assert len(launches()) == 2
    client.cupti.cuptiActivityEnableRuntimeApi(CUDA_LAUNCH_KERNEL, 0)
    assert launches() == {(DRIVER, CU_LAUNCH_KERNEL)}


def test_one_subscriber_detaches_it_and_all_must_be_asked_for_again():
    vector, handle = torch.ones(8, device="soft"), c_void_p()
    client = Client(KERNEL)
    cupti = client.cupti

    @Callback
    def detach(_data, _domain, callback, site):
        if (callback, site[0]) == (CUDA_LAUNCH_KERNEL, API_EXIT):
            cupti.cuptiFinalize()

    assert cupti.cuptiSubscribe(byref(handle), detach, None) == 0
    assert cupti.cuptiSubscribe(byref(c_void_p()), detach, None) != 0
    assert cupti.cuptiEnableDomain(1, handle, RUNTIME_DOMAIN) == 0
    vector.neg_()
    assert cupti.cuptiActivityFlushAll(FORCED) != 0

    client.attach()
    vector.neg_()
    assert client.finish() == []
    client.attach(KERNEL)
    vector.neg_()
    assert kinds(client.finish()) == [KERNEL]
