"""A Triton driver for the absent GPU.

Triton's own code binds, specialises and compiles each launch, and checks that the kernel fits.
Only loading and running it are left out.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import importlib
import inspect
import sys
from types import SimpleNamespace
from typing import Any

from ..launches import launcher_field
from ..patches import assign, assign_item, on_removal, wrap
from ..recorder import Json, Recorder
from . import capability, tools
from .tools import nothing
from .unknown import Reader, Time
from .writes import forget_written, writes_of

TIMERS = ("do_bench", "do_bench_cudagraph", "do_bench_proton", "do_bench_cudagraph_proton")


def cubin_figure(cubin: bytes, attribute: int) -> int:
    """An entry of .nv.info is a format, an attribute, a size of 8, a symbol and the value."""
    at = cubin.find(bytes([4, attribute, 8, 0]))
    return int.from_bytes(cubin[at + 8 : at + 12], "little") if at >= 0 else 0


def hsaco_figure(hsaco: bytes, key: bytes) -> int:
    """The metadata is MessagePack, where a number above 127 follows a byte for its size."""
    value = hsaco.partition(key)[2][:5] or b"\0"
    size = {0xCC: 1, 0xCD: 2, 0xCE: 4}.get(value[0])
    return int.from_bytes(value[1 : 1 + size], "big") if size else value[0]


class Launcher:
    """Calls the program's hooks, and forgets what the kernel would have overwritten."""

    def __init__(self, recorder: Recorder, source: Any, metadata: Any) -> None:
        self.recorder = recorder
        self.ir = ""

    @functools.cached_property
    def writes(self) -> Any:
        return writes_of(self.ir)

    def __call__(self, *args: Any) -> None:
        launch_metadata, enter_hook, exit_hook = args[6:9]
        if enter_hook is not None:
            enter_hook(launch_metadata)
        if self.recorder.memory:
            forget_written(self.recorder.memory, self.writes, args[9:])
        if exit_hook is not None:
            exit_hook(launch_metadata)


def untimed(time: Time, timer: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Stands in for do_bench and its like. No time was measured, and NaN says so."""
    given = inspect.signature(timer).bind(*args, **kwargs).arguments
    given["fn"]()
    if (quantiles := given.get("quantiles")) is not None:
        return time if len(quantiles) == 1 else [time] * len(quantiles)
    return [time] if given.get("return_mode") == "all" else time


def call_once_and_tie(function: Any, *args: Any, **kwargs: Any) -> list[float]:
    """For the autotuner, which then takes the first config that compiles and fits."""
    function()
    return [0.0] * 3


def driver_class(triton: Any, recorder: Recorder, card: Json) -> type:
    """`card` has the figures of irlens's own tables."""
    compiler = sys.modules["triton.compiler.compiler"]
    arch, vendor = card["arch"], card["vendor"]
    backend, name = ("cuda", int(arch[2:])) if vendor == "nvidia" else ("hip", arch)
    target = compiler.GPUTarget(backend, name, card["warp_size"])
    reports_threads = "n_max_threads" in inspect.getsource(compiler.CompiledKernel)

    def get_device_properties(device: int) -> Json:
        return {
            "max_shared_mem": card["shared_bytes"],
            "multiprocessor_count": card["multiprocessors"],
            "max_num_regs": card["registers_per_block"],
            "max_threads_per_sm": card["threads_per_multiprocessor"],
            "sm_clock_rate": card["clock_khz"],
            "mem_clock_rate": card["memory_clock_khz"],
            "mem_bus_width": card["memory_bus_bits"],
            "warpSize": target.warp_size,
            "arch": arch,
        }

    def load_binary(name: str, binary: bytes, shared: int, device: int) -> tuple[int, ...]:
        if target.backend == "cuda":
            registers, stack = cubin_figure(binary, 0x2F), cubin_figure(binary, 0x11)
        else:
            registers = hsaco_figure(binary, b".vgpr_count")
            stack = hsaco_figure(binary, b".private_segment_fixed_size")
        module = function = 0
        loaded = (module, function, registers, stack // 4)
        return (*loaded, 1024) if reports_threads else loaded

    class AbsentGpu:
        utils = SimpleNamespace(
            get_device_properties=get_device_properties,
            load_binary=load_binary,
            unload_module=nothing,
            set_printf_fifo_size=nothing,
        )
        launcher_cls = staticmethod(functools.partial(Launcher, recorder))
        is_active = staticmethod(lambda: True)
        get_current_target = staticmethod(lambda: target)
        get_current_device = staticmethod(lambda: 0)
        get_device_capability = staticmethod(lambda device=0: capability(card))
        get_benchmarker = staticmethod(lambda: triton.testing.do_bench)
        set_current_device = clear_cache = staticmethod(nothing)

        def get_current_stream(self, device: int = 0) -> Any:
            return sys.modules["torch"]._C._cuda_getCurrentRawStream(0) if recorder.memory else 0

        def get_active_torch_device(self) -> Any:
            torch = importlib.import_module("torch")
            return torch.device("cuda:0" if recorder.memory else "cpu")

        def get_device_interface(self) -> Any:
            with contextlib.suppress(ImportError):
                return importlib.import_module("torch").cuda
            return SimpleNamespace(current_device=lambda: 0, synchronize=nothing)

        def get_empty_cache_for_benchmark(self) -> Any:
            return importlib.import_module("torch").empty(0, device=self.get_active_torch_device())

        def map_python_to_cpp_type(self, kind: str) -> Any:
            return importlib.import_module(f"triton.backends.{vendor}.driver").ty_to_cpp(kind)

    return AbsentGpu


def attach(triton: Any, recorder: Recorder) -> None:
    compiler = sys.modules["triton.compiler.compiler"]
    driver = driver_class(triton, recorder, recorder.device)()

    # Inductor chooses the driver again, from this table.
    for key, entry in list(compiler.backends.items()):
        if entry.compiler.supports_target(driver.get_current_target()):
            assign_item(compiler.backends, key, dataclasses.replace(entry, driver=type(driver)))
    choice = triton.runtime.driver
    on_removal(vars(choice).update, dict(vars(choice)))
    choice.set_active(driver)

    @wrap(compiler.CompiledKernel, "_init_handles")
    def _(original: Any, kernel: Any) -> None:
        original(kernel)
        launcher = vars(kernel)[launcher_field(type(kernel))]
        launcher.ir = kernel.asm.get("ttir") or kernel.asm.get("ttgir", "")

    tools.attach(recorder)
    for name in TIMERS:
        if hasattr(triton.testing, name):
            wrap(triton.testing, name)(functools.partial(untimed, Time(Reader(recorder))))
    assign(sys.modules["triton.runtime.autotuner"], "do_bench", call_once_and_tie)

    @wrap(triton.runtime.Autotuner, "_bench")
    def _(original: Any, tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
        tuner.do_bench = call_once_and_tie
        tuner.use_cuda_graph = False
        return original(tuner, *args, **kwargs)

    # A program may choose its own cache, where a real run would later take the tie for timings.
    @wrap(triton.runtime.Autotuner, "run")
    def _(original: Any, tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
        tuner.cache_results = False
        return original(tuner, *args, **kwargs)
