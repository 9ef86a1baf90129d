"""`--target`: stands in for a GPU that is not there.

`driver` and `tools` do so for Triton, and need no PyTorch. The rest does so for PyTorch, from
below: a tensor is a plain torch.Tensor on the device cuda:0, with nothing behind its address. So
autograd, autocast and torch.compile take their paths for a GPU, with no mode or subclass to meet.

    native       what PyTorch's C++ asks of a device
    memory       addresses, and the contents of small tensors
    calls, ops   each operator's CUDA kernel
    runtime      what torch.cuda answers
    values       what the program gets when it reads what was never computed
    floats       the same, from `float`
    copies       the host's copies of that, and `arrays` NumPy's
    inductor     what torch.compile would time
    collectives  what NCCL would exchange
"""

from __future__ import annotations

from ..patches import all_or_none
from ..recorder import Json, Recorder


def capability(card: Json) -> tuple[int, int]:
    arch = card["arch"]
    return divmod(int(arch[2:]), 10) if arch[:2] == "sm" else (int(arch[3:-2]), int(arch[-2]))


def attach_torch(recorder: Recorder) -> None:
    """Where that cannot be done, a program that keeps to CPU tensors is still captured."""
    from . import native

    if not (obstacle := native.obstacle()):
        try:
            with all_or_none():
                return add_device(recorder)
        except Exception as error:
            obstacle = f"does not work with this PyTorch: {type(error).__name__}: {error}"
    native.refuse_cuda(obstacle)


def add_device(recorder: Recorder) -> None:
    from . import attention, collectives, inductor, native, ops, runtime, values
    from .copies import Copies
    from .memory import process_memory
    from .unknown import Reader

    native.attach()
    memory, reader = process_memory(), Reader(recorder)
    memory.peak, memory.is_in_graph = memory.allocated, False
    runtime.attach(memory, reader, recorder.device)
    copies = Copies(reader)
    attention.attach(ops.attach(memory, reader, copies))
    values.attach(memory, reader, copies)
    inductor.attach()
    collectives.attach(memory)
    recorder.memory = memory
