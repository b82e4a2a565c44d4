"""An ordinary training loop, recorded in several ways into the working directory."""

import threading

import torch
from torch.profiler import _ExperimentalConfig, profile, record_function, schedule

EVERYTHING = {"record_shapes": True, "profile_memory": True, "with_stack": True, "with_flops": True}

model = torch.nn.Sequential(
    torch.nn.Conv2d(3, 4, 3),
    torch.nn.BatchNorm2d(4),
    torch.nn.Flatten(2),
    torch.nn.TransformerEncoderLayer(36, 2, 16, batch_first=True),
    torch.nn.Flatten(),
    torch.nn.Linear(144, 5),
)
optimiser = torch.optim.AdamW(model.parameters())
samples = torch.utils.data.TensorDataset(torch.randn(24, 3, 8, 8), torch.randint(5, (24,)))


def side_work():
    for _ in range(20):
        torch.randn(32, 32).matmul(torch.randn(32, 32)).relu()


def train(profiler, workers):
    for images, labels in torch.utils.data.DataLoader(samples, batch_size=4, num_workers=workers):
        threads = [threading.Thread(target=side_work) for _ in range(2)]
        for thread in threads:
            thread.start()
        with record_function("forward"):
            loss = torch.nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        for thread in threads:
            thread.join()
        profiler.step()


def record(name, workers=0, **options):
    for exporter, python in [("kineto", False), ("python", True)]:

        def export(profiler, exporter=exporter, python=python):
            path = f"{name}-{exporter}-{profiler.step_num}.json"
            profiler.export_chrome_trace(path, use_python_export=python)

        with profile(on_trace_ready=export, **options) as profiler:
            train(profiler, workers)


record("plain")
record("everything", **EVERYTHING)
record(
    "scheduled", workers=1, schedule=schedule(wait=0, warmup=1, active=2, repeat=2), **EVERYTHING
)
record("threads", experimental_config=_ExperimentalConfig(profile_all_threads=True), **EVERYTHING)
