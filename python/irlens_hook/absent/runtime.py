"""What torch.cuda answers.

Its functions stay PyTorch's own, since torch.compile knows them by identity. This supplies the
native ones beneath them, which a CPU build lacks and a CUDA build would pass to a driver.
"""

from __future__ import annotations

import itertools
import os
import threading
import uuid
from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import torch

from ..patches import assign, on_removal, wrap
from ..recorder import Json
from . import capability
from .memory import DEVICE, Memory
from .native import CUDA
from .tools import nothing
from .unknown import Reader, Time

# For a build that has none: releases that support every GPU of irlens's tables.
CUDA_VERSION, HIP_VERSION = "12.9", "7.0.0"
NCCL_VERSION = 2 << 32 | 27 << 16
UNASKED_SHARED_BYTES = 48 << 10  # what an NVIDIA block gets without opting in


def constant(value: Any) -> Any:
    """A new function each time, since torch.compile tells them apart by identity."""
    return lambda *args, **kwargs: value


def properties_of(card: Json) -> Any:
    is_amd, shared = card["vendor"] == "amd", card["shared_bytes"]
    major, minor = capability(card)
    return SimpleNamespace(
        name=card["name"],
        major=major,
        minor=minor,
        gcnArchName=card["arch"] if is_amd else card["name"],
        total_memory=card["memory_bytes"],
        multi_processor_count=card["multiprocessors"],
        warp_size=card["warp_size"],
        max_threads_per_block=1024,
        max_threads_per_multi_processor=card["threads_per_multiprocessor"],
        regs_per_multiprocessor=card["registers_per_multiprocessor"],
        shared_memory_per_block=shared if is_amd else UNASKED_SHARED_BYTES,
        shared_memory_per_block_optin=shared,
        shared_memory_per_multiprocessor=card["shared_bytes_per_multiprocessor"],
        L2_cache_size=card["l2_bytes"],
        clock_rate=card["clock_khz"],
        memory_clock_rate=card["memory_clock_khz"],
        memory_bus_width=card["memory_bus_bits"],
        is_integrated=0,
        is_multi_gpu_board=0,
        uuid=uuid.UUID(int=0),
        pci_bus_id=0,
        pci_device_id=0,
        pci_domain_id=0,
    )


class Generator(torch.Generator):  # type: ignore[misc]
    device = DEVICE
    offset = 0

    def get_offset(self) -> int:
        return self.offset

    def set_offset(self, offset: int) -> None:
        self.offset = offset


class Stream(torch.Stream):  # type: ignore[misc]
    numbers = itertools.count(1)
    priority = 0
    priority_range = staticmethod(lambda: (0, -3))
    wait_event = wait_stream = synchronize = nothing

    def __new__(cls, device: Any = None, priority: int = 0, **known: Any) -> Any:
        number = known["stream_id"] if "stream_id" in known else next(cls.numbers)
        return super().__new__(cls, stream_id=number, device_index=0, device_type=CUDA)

    @property
    def cuda_stream(self) -> Any:
        return self.stream_id

    def record_event(self, event: Any = None) -> Any:
        return event or Event()

    def __enter__(self) -> Stream:
        self.outer = torch.cuda.current_stream()
        torch.cuda.set_stream(self)
        return self

    def __exit__(self, *error: object) -> None:
        torch.cuda.set_stream(self.outer)


class ExternalStream(Stream):
    def __new__(cls, stream_ptr: int, device: Any = None) -> Any:
        return super().__new__(cls, stream_id=stream_ptr)


class Event(torch.Event):  # type: ignore[misc]
    cuda_event = 0
    reader: Reader
    record = wait = synchronize = nothing

    def __new__(cls, *args: Any, **options: Any) -> Any:
        return super().__new__(cls, DEVICE)

    def elapsed_time(self, end: Any) -> float:
        return Time(self.reader)


def graph_class(memory: Memory) -> Any:
    class CUDAGraph:
        """Its kernels are launched as it is captured, and never again."""

        __init__ = replay = reset = instantiate = register_generator_state = nothing

        def capture_begin(self, *args: Any, **options: Any) -> None:
            memory.is_in_graph = True

        def capture_end(self) -> None:
            memory.is_in_graph = False

        def pool(self) -> tuple[int, int]:
            return 0, id(self)

    return CUDAGraph


def memory_functions(memory: Memory, total: int) -> Json:
    def statistics(device: Any) -> Json:
        figures = {"current": memory.allocated, "peak": memory.peak, "allocated": 0, "freed": 0}
        none = dict.fromkeys(figures, 0)
        kinds = ("allocated_bytes", "active_bytes", "reserved_bytes", "requested_bytes")
        counts = ("allocation", "active", "segment", "inactive_split", "inactive_split_bytes")
        pools = {"small_pool": none, "large_pool": none}
        return {
            **{kind: {"all": figures, **pools} for kind in kinds},
            **{count: {"all": none, **pools} for count in counts},
            **dict.fromkeys(("oversize_allocations", "oversize_segments"), none),
            **dict.fromkeys(("num_alloc_retries", "num_ooms", "max_split_size"), 0),
        }

    def reset_peak(device: Any) -> None:
        memory.peak = memory.allocated

    return {
        "_cuda_memoryStats": statistics,
        "_accelerator_getDeviceStats": statistics,
        "_cuda_resetPeakMemoryStats": reset_peak,
        "_accelerator_resetPeakStats": reset_peak,
        "_accelerator_getMemoryInfo": lambda device: (max(total - memory.allocated, 0), total),
        "_accelerator_isAllocatorInitialized": lambda: True,
        "_cuda_getAllocatorBackend": lambda: "native",
    }


def stream_functions() -> Json:
    current: dict[int, int] = defaultdict(int)  # by thread

    def set_stream(stream_id: int, **device: int) -> None:
        current[threading.get_ident()] = stream_id

    return {
        "_cuda_setStream": set_stream,
        "_cuda_getCurrentRawStream": lambda device: current[threading.get_ident()],
        "_cuda_getCurrentStream": lambda device: (current[threading.get_ident()], 0, CUDA),
        "_cuda_getDefaultStream": lambda device: (0, 0, CUDA),
        "_cuda_getStreamFromExternal": lambda pointer, device: (pointer, 0, CUDA),
    }


IGNORED = """
    _cuda_init _cuda_setDevice _cuda_synchronize _cuda_sleep _cuda_emptyCache _host_emptyCache
    _cuda_ipc_collect _cuda_resetAccumulatedMemoryStats _cuda_setMemoryFraction _cuda_getArchFlags
    _cuda_clearCublasWorkspaces _cuda_set_sync_debug_mode _cuda_record_memory_history
    _accelerator_emptyCache _accelerator_emptyHostCache _accelerator_resetAccumulatedStats
"""
IMPORTED_BY_GRAPHS = ("_cuda_CUDAAllocator_AllocatorState", "_set_cached_tensors_enabled")
ZERO = "_cuda_getDevice _cuda_exchangeDevice _cuda_maybeExchangeDevice _cuda_get_sync_debug_mode"


def attach_storages(memory: Memory) -> None:
    """torch.load and deepcopy allocate without an operator."""
    native_new = torch.UntypedStorage.__new__

    def new(cls: type, *args: Any, **options: Any) -> Any:
        if torch.device(options.get("device") or "cpu").type != "cuda":
            return native_new(cls, *args, **options)
        return memory.bytes(args[0] if args else 0)

    assign(torch.UntypedStorage, "__new__", staticmethod(new))

    # Sharding and offloading free a tensor in this way, and later give it its size again.
    @wrap(torch.UntypedStorage, "resize_")
    def _(original: Any, storage: Any, size: int) -> Any:
        if not hasattr(storage, "block") or size > storage.nbytes():
            return original(storage, size)
        if not size:
            storage.block.forget()
        return storage


def attach_profiler() -> None:
    """It has only the CPU to watch."""

    @wrap(torch.autograd.profiler.profile, "__init__")
    def _(original: Any, /, *args: Any, **options: Any) -> None:
        options.pop("use_cuda", None)
        original(*args, **options | {"use_device": None, "use_cpu": True})


def attach(memory: Memory, reader: Reader, card: Json) -> None:
    properties = properties_of(card)
    is_amd = card["vendor"] == "amd"
    memory.generator, Event.reader = Generator(), reader
    # Each of torchrun's processes asks for a GPU by its own number, and gets its cuda:0.
    count = int(os.environ.get("LOCAL_WORLD_SIZE") or 1)
    versions = {
        "cuda": None if is_amd else torch.version.cuda or CUDA_VERSION,
        "hip": (torch.version.hip or HIP_VERSION) if is_amd else None,
        "rocm": (getattr(torch.version, "rocm", None) or HIP_VERSION) if is_amd else None,
    }
    native = {
        **{name: constant(None) for name in IGNORED.split()},
        **{name: constant(0) for name in ZERO.split()},
        **memory_functions(memory, properties.total_memory),
        **stream_functions(),
        "_has_cuda": True,
        "_has_cudnn": False,
        "_cuda_getDeviceCount": lambda: count,
        "_cuda_cudaCachingAllocator_is_enabled": lambda: True,
        "_cuda_hasPrimaryContext": lambda device: True,
        "_graph_pool_handle": lambda: (0, 0),
        "_cuda_memorySnapshot": lambda *args: {"segments": [], "device_traces": []},
        "_nccl_version": lambda: NCCL_VERSION,
        "_nccl_version_suffix": lambda: b"",
        "_is_flash_attention_available": lambda: True,
        "_set_blas_preferred_backend": constant(None),
        # Inductor's CUDA graphs import these, and so do compiled optimizers.
        **{name: getattr(torch._C, name, constant(None)) for name in IMPORTED_BY_GRAPHS},
        # For nn.DataParallel. -1 is the CPU.
        "_scatter": lambda tensor, *how: [tensor.to(DEVICE)],
        "_gather": lambda tensors, dim, to: torch.cat(tensors, dim).to(
            "cpu" if to == -1 else DEVICE
        ),
    }
    streams = {"Stream": Stream, "ExternalStream": ExternalStream, "Event": Event}
    graphs: Json = {"CUDAGraph": graph_class(memory)}
    cuda = {
        **streams,
        **graphs,
        "_cudart": SimpleNamespace(
            cudaMemGetInfo=native["_accelerator_getMemoryInfo"],
            cudaProfilerStart=constant(0),
            cudaProfilerStop=constant(0),
            cudaError=SimpleNamespace(success=0),
        ),
        "_initialized": True,
        "_cached_device_count": count,
        "_is_in_bad_fork": lambda: False,
        "_nvml_based_avail": lambda: False,
        "_exchange_device": native["_cuda_exchangeDevice"],
        "_maybe_exchange_device": native["_cuda_maybeExchangeDevice"],
        "_get_device_properties": lambda device: properties,
        "default_generators": (memory.generator,) * count,
    }
    graphs["_graph_pool_handle"] = native["_graph_pool_handle"]
    graphs["_cuda_isCurrentStreamCapturing"] = lambda: memory.is_in_graph
    ranges = ("rangePushA", "rangePop", "rangeStartA", "rangeEnd", "markA")
    for module, members in (
        (torch.version, versions),
        (torch._C, native),
        (torch._C._dynamo.guards, {"_empty_strided_cuda": empty_strided}),
        (torch.cuda, cuda),
        (torch.cuda.streams, streams),
        (torch.cuda.graphs, graphs),
        (torch.cuda.nvtx, {"_nvtx": SimpleNamespace(**dict.fromkeys(ranges, constant(0)))}),
    ):
        for name, value in members.items():
            assign(module, name, value)
    attach_storages(memory)
    attach_profiler()
    # On its own thread, a backward pass would not know the program's line.
    on_removal(torch._C._set_multithreading_enabled, torch._C._is_multithreading_enabled())
    torch._C._set_multithreading_enabled(False)


def empty_strided(shape: Any, strides: Any, dtype: Any) -> Any:
    """As torch.compile's code allocates."""
    return torch.empty_strided(shape, strides, dtype=dtype, device=DEVICE)
