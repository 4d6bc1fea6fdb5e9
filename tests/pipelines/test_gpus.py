"""Choosing GPUs and sharing them out, with their probe replaced, as CI has none."""

import ctypes
import os

import pytest
import torch

from dastur import DasturError
from dastur.cli import main
from dastur.models import device
from dastur.models.device import Gpu, choose_device, gpu_seats
from dastur.pipelines import local

GIB = 1 << 30
TOO_OLD = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def install(monkeypatch):
    return lambda *gpus: monkeypatch.setattr(device, "probe_gpus", lambda: list(gpus))


def test_the_probe_names_gpus_as_the_environment_does_and_finds_one_too_old(monkeypatch):
    def ones(size, device):
        if device == "cuda:0":
            raise RuntimeError(f"{TOO_OLD}\nCompile with TORCH_USE_CUDA_DSA.")
        return torch.zeros(size)

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    monkeypatch.setattr(ctypes, "CDLL", str)
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (GIB, 2 * GIB))
    assert device.probe_gpus() == [Gpu("3", fault=TOO_OLD), Gpu("5", GIB)]


@pytest.mark.parametrize(
    ("gpu", "transformer", "expected"),
    [
        (Gpu("0", 24 * GIB), True, "cuda"),
        (Gpu("0", 24 * GIB), False, "cpu"),
        (Gpu("0", GIB), True, "cpu"),
        (Gpu("0", fault=TOO_OLD), True, "cpu"),
    ],
)
def test_auto_takes_a_gpu_that_works_has_room_and_helps(install, gpu, transformer, expected):
    install(gpu)
    assert choose_device("auto", transformer=transformer) == expected


def test_a_gpu_that_was_asked_for_is_used_or_its_fault_is_named(install):
    install(Gpu("0", GIB))
    assert choose_device("cuda", transformer=False) == "cuda"
    install(Gpu("0", fault=TOO_OLD))
    with pytest.raises(DasturError, match="no kernel image"):
        choose_device("cuda")


def test_each_gpu_seats_as_many_workers_as_its_memory_holds(install):
    size = device.TRANSFORMER_BYTES
    install(Gpu("3", 3 * size), Gpu("4", fault=TOO_OLD), Gpu("5", 2 * size - 1))
    assert gpu_seats("auto", transformer=True) == ["3", "5", "3", "3"]


def test_no_more_workers_start_than_there_are_seats_and_each_sees_its_own_gpu(monkeypatch):
    monkeypatch.setattr(local, "usable_cores", lambda: 8)
    pool = local.Workers("CUDA_VISIBLE_DEVICES", gpus=["3", "5"])
    try:
        seen = {gpu for _, gpu in pool.map(os.getenv, range(6))}
        assert (seen, len(pool)) == ({"3", "5"}, 2)
    finally:
        pool.stop()


@pytest.mark.parametrize("command", ["annotate", "embed"])
def test_both_jobs_seat_their_workers(install, monkeypatch, inbox, out, command):
    seats = []

    def note(job, *, count, gpus):
        seats.extend(gpus)
        raise KeyboardInterrupt

    install(Gpu("0", 2 * device.SMALL_NETWORK_BYTES))
    monkeypatch.setattr(local, "Workers", note)
    main([command, str(inbox), "-o", str(out), "--device=cuda", "--workers=8"])
    assert seats == ["0", "0"]
