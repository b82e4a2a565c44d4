"""The software accelerator. Importing this builds it if need be, and makes it `torch.soft`.

It takes over `torch.accelerator` for good, so only workers of the `soft` back end import it.
Raises UnsupportedError, with the reason, where it cannot be had.
"""

import os

import torch
from torch.utils.backend_registration import rename_privateuse1_backend

from tracevet.soft import device, library
from tracevet.soft.build import built_library
from tracevet.worker.errors import UnsupportedError


def _install() -> None:
    owner = torch._C._get_privateuse1_backend_name()
    if owner != "privateuseone":
        raise UnsupportedError(f"PyTorch has one slot for an added device, and {owner} holds it")
    library.load(built_library())
    library.call("soft_inject_fault", os.fsencode(os.environ.get("TRACEVET_FAULT", "")))
    rename_privateuse1_backend("soft")
    torch._register_device_module("soft", device)


_install()
