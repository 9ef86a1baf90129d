"""The absent GPU's memory: addresses for every tensor, and true contents for small ones.

Programs read lengths, offsets and indices back from the GPU. So a small allocation keeps its
contents on the host, until something is written to it that was never computed.
"""

from __future__ import annotations

import functools
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch

ALIGNMENT = 512  # of PyTorch's caching allocator
FIRST_ADDRESS = 1 << 44  # far below what Linux gives the host's tensors
# Larger limits follow more programs, but the CPU does all arithmetic on such tensors.
MAX_KNOWN_FLOATS, MAX_KNOWN_INTEGERS = 1 << 16, 1 << 20

DEVICE = torch.device("cuda", 0)
AS_ON_CPU = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
aten = torch.ops.aten


def is_small(count: int, dtype: Any) -> bool:
    is_float = dtype.is_floating_point or dtype.is_complex
    return count <= (MAX_KNOWN_FLOATS if is_float else MAX_KNOWN_INTEGERS)


def extent(shape: Sequence[int], strides: Sequence[int]) -> int:
    """In elements, from the first to the last."""
    return 0 if 0 in shape else 1 + sum((size - 1) * strides[i] for i, size in enumerate(shape))


class Block:
    """One allocation. It lives as long as its storage, and begins as zeros if it is small."""

    def __init__(self, memory: Memory, address: int, size: int, can_be_known: bool) -> None:
        self.memory = memory
        self.address = address
        self.size = size
        self.is_known = self.can_be_known = can_be_known
        self.contents: Any = None  # a storage on the host, from its first use

    def forget(self) -> None:
        self.is_known, self.contents = False, None

    def __del__(self) -> None:
        self.memory.release(self.address, self.size)


class Memory:
    """Like the caching allocator it reuses addresses, so each step of a loop launches the same."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.end = FIRST_ADDRESS
        self.free: dict[int, list[int]] = defaultdict(list)  # size -> addresses
        self.blocks: weakref.WeakValueDictionary[int, Block] = weakref.WeakValueDictionary()
        self.allocated = self.peak = 0
        self.is_in_graph = False  # operators are being recorded for replays with other inputs
        self.generator: Any = None
        self.empties: dict[Any, Any] = {}
        # Each is given a host's tensor before what was never computed is copied into it.
        self.before_making_up: list[Callable[[Any], None]] = []

    def release(self, address: int, size: int) -> None:
        with self.lock:
            self.allocated -= size
            self.free[size].append(address)

    def storage(self, size: int, can_be_known: bool) -> Any:
        if not size:
            return torch._C._construct_storage_from_data_pointer(0, DEVICE, 0)
        rounded = -(-size // ALIGNMENT) * ALIGNMENT
        with self.lock:
            if free := self.free[rounded]:
                address = free.pop(free.index(min(free)))
            else:
                address, self.end = self.end, self.end + rounded
            self.allocated += rounded
            self.peak = max(self.peak, self.allocated)
        storage = torch._C._construct_storage_from_data_pointer(address, DEVICE, size)
        storage.block = self.blocks[address] = Block(self, address, rounded, can_be_known)
        return storage

    def bytes(self, size: int) -> Any:
        """For a tensor whose type is not yet known."""
        return self.storage(size, size <= MAX_KNOWN_INTEGERS)

    def place(self, tensor: Any, shape: Sequence[int], strides: Sequence[int], start: int) -> Any:
        """Gives `tensor` a new allocation."""
        count = start + extent(shape, strides)
        storage = self.storage(count * tensor.itemsize, is_small(count, tensor.dtype))
        set_storage = aten.set_.source_Storage_storage_offset
        return set_storage.redispatch(AS_ON_CPU, tensor, storage, start, shape, strides)

    def tensor(self, shape: Sequence[int], strides: Sequence[int], dtype: Any) -> Any:
        if dtype not in self.empties:
            self.empties[dtype] = first_tensor(dtype)
        fresh = aten.view.default.redispatch(AS_ON_CPU, self.empties[dtype], [0])
        return self.place(fresh, shape, strides, 0)

    def block_of(self, tensor: Any) -> Block | None:
        return self.blocks.get(tensor.untyped_storage().data_ptr())

    def is_known(self, tensor: Any) -> bool:
        block = self.block_of(tensor)
        return block.is_known if block else not tensor.numel()

    def holds(self, value: Any) -> bool:
        """Whether it is a tensor in this memory, and not one that torch.compile traces with."""
        return (
            isinstance(value, torch.Tensor)
            and value.is_cuda
            and type(value).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
            and torch._C._has_storage(value)
            and not torch._is_functional_tensor(value)
        )

    def lacks_contents(self, value: Any) -> bool:
        return self.holds(value) and not self.is_known(value)

    def on_host(self, tensor: Any) -> Any:
        """A view of its contents. Writing through it makes them known."""
        host = torch.empty(0, dtype=tensor.dtype, device="cpu")
        block = self.block_of(tensor)
        if not block:
            return host.resize_(tensor.shape)
        if block.contents is None:
            block.contents = torch.zeros(
                block.size, dtype=torch.uint8, device="cpu"
            ).untyped_storage()
        block.is_known = True
        host.set_(block.contents, tensor.storage_offset(), tensor.shape, tensor.stride())
        torch._C._set_conj(host, tensor.is_conj())
        torch._C._set_neg(host, tensor.is_neg())
        return host

    def is_known_once_written(self, tensor: Any) -> bool:
        block = self.block_of(tensor)
        if not block or block.is_known:
            return self.is_known(tensor)
        return block.can_be_known and bool(tensor.nbytes == tensor.untyped_storage().nbytes())

    def forget(self, tensors: Iterable[Any]) -> None:
        for tensor in tensors:
            if block := self.block_of(tensor):
                block.forget()

    def forget_pointed_at(self, arguments: Iterable[Any]) -> None:
        """For a kernel that stores through addresses that it was given as integers."""
        addresses = set()
        for value in arguments:
            if isinstance(value, int):
                addresses.add(value)
            elif self.holds(value) and value.dtype in (torch.int64, torch.uint64):
                addresses.update(
                    self.on_host(value).flatten().tolist() if self.is_known(value) else ()
                )
        addresses = {address for address in addresses if address >= FIRST_ADDRESS}
        for block in list(self.blocks.values()):
            if block.is_known and any(0 <= at - block.address < block.size for at in addresses):
                block.forget()


@functools.cache
def process_memory() -> Memory:
    """Tensors may outlive one capture, and be used in the next."""
    return Memory()


def first_tensor(dtype: Any) -> Any:
    """Only a subclass can be made on a device without asking that device's allocator."""

    class Bare(torch.Tensor):  # type: ignore[misc]
        @classmethod
        def __torch_dispatch__(cls, *args: Any, **kwargs: Any) -> Any:
            return NotImplemented

    with torch._C._DisableTorchDispatch():
        bare = torch.Tensor._make_wrapper_subclass(Bare, (0,), dtype=dtype, device=DEVICE)
        return aten.view.default.redispatch(AS_ON_CPU, bare, [0])
