"""Where a network runs. torch is asked only if the machine has a CUDA driver."""

import ctypes
import os
import sys
from functools import cache
from typing import Literal, NamedTuple, get_args

from dastur.errors import DasturError, has_torch, require_torch
from dastur.options import Device

Place = Literal["cpu", "cuda"]

# The work between batches holds Python's lock, so more threads than this would only wait.
MOST_THREADS = 4
# What one process takes of a GPU's memory at its peak, with half a gibibyte to spare.
TRANSFORMER_BYTES = int(7.5 * 2**30)
SMALL_NETWORK_BYTES = int(2.5 * 2**30)


class Gpu(NamedTuple):
    """`name` is the one in CUDA_VISIBLE_DEVICES, and `fault` says why no kernel ran on it."""

    name: str
    free_bytes: int = 0
    fault: str | None = None


def choose_device(name: Device, *, transformer: bool = True) -> Place:
    """The place for this process, which uses the first GPU that it can see.

    Args:
        transformer: Whether the model has one. `auto` leaves a smaller network on the CPU, where
            one process is about as fast as on a GPU.
    """
    gpus = _candidates(name, transformer)[:1]
    return "cuda" if _seats(name, gpus, transformer) else "cpu"


def gpu_seats(name: Device, *, transformer: bool) -> list[str]:
    """A GPU's name for each worker that there is memory for, taking the GPUs in turn."""
    return _seats(name, _candidates(name, transformer), transformer)


def cpu_threads() -> int:
    """OMP_NUM_THREADS, which torch heeds too, or else the cores that we may use."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() else min(usable_cores(), MOST_THREADS)


def use_one_thread() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


@cache
def usable_cores() -> int:
    from loky import cpu_count

    return cpu_count()  # It honours CPU affinity and a container's quota.


def _candidates(name: Device, transformer: bool) -> list[Gpu]:
    if name not in get_args(Device):
        raise DasturError(f"There is no device {name!r}. Choose auto, cpu or cuda.")
    if name == "cuda":
        require_torch("--device cuda")
    elif name == "cpu" or not transformer or not has_torch():
        return []
    return probe_gpus()


def _seats(name: Device, gpus: list[Gpu], transformer: bool) -> list[str]:
    working = [gpu for gpu in gpus if not gpu.fault]
    if name == "cuda" and not working:
        cause = f"GPU {gpus[0].name} fails: {gpus[0].fault}" if gpus else "No CUDA GPU was found"
        raise DasturError(f"{cause}. Use --device cpu or --device auto.")
    needed = TRANSFORMER_BYTES if transformer else SMALL_NETWORK_BYTES
    # A GPU that was asked for by name is tried, however little room it has.
    least = 1 if name == "cuda" else 0
    turns = [(n, gpu.name) for gpu in working for n in range(max(gpu.free_bytes // needed, least))]
    return [gpu for _, gpu in sorted(turns, key=lambda turn: turn[0])]


def probe_gpus() -> list[Gpu]:
    """Run a kernel on each, as torch also lists the GPUs that are too old for its wheels."""
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return []
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = []
    for index, name in enumerate(visible.split(",")[:count] if visible else map(str, range(count))):
        try:
            torch.ones(1, device=f"cuda:{index}").add(1).item()
            gpus.append(Gpu(name, torch.cuda.mem_get_info(index)[0]))
        except RuntimeError as error:
            gpus.append(Gpu(name, fault=str(error).partition("\n")[0]))
    return gpus
