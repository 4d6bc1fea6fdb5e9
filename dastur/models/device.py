"""Where a network runs. torch is asked only if the machine has a CUDA driver."""

import ctypes
import os
import sys
from functools import cache
from typing import Literal, get_args

from dastur.errors import DasturError
from dastur.options import Device

Place = Literal["cpu", "cuda"]

# The work between batches holds Python's lock, so more threads than this would only wait.
MOST_THREADS = 4


def choose_device(name: Device) -> Place:
    return "cuda" if usable_gpus(name) else "cpu"


def usable_gpus(name: Device) -> list[str]:
    """The GPUs to use, as CUDA_VISIBLE_DEVICES names them."""
    if name not in get_args(Device):
        raise DasturError(f"There is no device {name!r}. Choose auto, cpu or cuda.")
    count = 0 if name == "cpu" else _count_gpus()
    if name == "cuda" and not count:
        raise DasturError("No CUDA GPU was found. Use --device cpu or --device auto.")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [*map(str, range(count))]


def cpu_threads() -> int:
    """OMP_NUM_THREADS, which torch heeds too, or else the cores that we may use."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() else min(_cores(), MOST_THREADS)


def use_one_thread() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


@cache
def _cores() -> int:
    from loky import cpu_count

    return cpu_count()  # It honours CPU affinity and a container's quota.


def _count_gpus() -> int:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
