"""The memory of a launch: GM allocations and each core's UB."""

import ctypes
import mmap
import os
from dataclasses import dataclass

import numpy as np

from ascendsim.models.addresses import MAX_ALLOCATION_BYTES, MAX_ALLOCATIONS, WINDOW_BITS, allocation_address
from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError
from ascendsim.models.footprint import BLOCK_BYTES, align_up
from ascendsim.models.tensors import UB_BACKING_BYTES

_CLOSE_ON_EXEC = 1
_PAGE_BYTES = 1 << 16  # a multiple of every common page size


class ValuesNeeded(BaseException):
    """A run without values has come to read one, and must start again with them."""


@dataclass(slots=True, eq=False)
class Allocation:
    name: str
    address: int
    nbytes: int
    data: Array  # with the padding that the device's allocator adds
    file_offset: int
    is_workspace: bool

    @property
    def window(self) -> int:
        return self.address >> WINDOW_BITS


class Arena:
    """With `shared`, all of it lies in one anonymous file that a child process can map, and that vanishes with us."""

    def __init__(self, cores: int, shared: bool) -> None:
        # Through libc, since conda's Python is built without os.memfd_create.
        self.fd: int | None = ctypes.CDLL(None).memfd_create(b"ascendsim", _CLOSE_ON_EXEC) if shared else None
        self._file_bytes = 0
        self.ub = self._reserve(cores * UB_BACKING_BYTES).reshape(cores, UB_BACKING_BYTES)
        self.allocations: dict[int, Allocation] = {}  # by window
        self.is_reused = False  # by a second launch, which must clear UB
        self.stale: set[int] = set()  # windows whose contents a run without values does not hold

    def allocate(self, name: str, nbytes: int, is_workspace: bool = False) -> Allocation:
        if nbytes > MAX_ALLOCATION_BYTES:
            raise InputError(f"{name} takes {nbytes:,} bytes, past the limit of {MAX_ALLOCATION_BYTES >> 30} GiB")
        for number in range(MAX_ALLOCATIONS):
            address = allocation_address(number)
            if address >> WINDOW_BITS not in self.allocations:
                break
        else:
            raise InputError(f"{name} is past the limit of {MAX_ALLOCATIONS} GM allocations at once")
        offset = self._file_bytes
        data = self._reserve(align_up(nbytes) + BLOCK_BYTES)
        allocation = self.allocations[address >> WINDOW_BITS] = Allocation(
            name, address, nbytes, data, offset, is_workspace
        )
        return allocation

    def free(self, allocation: Allocation) -> None:
        del self.allocations[allocation.window]
        allocation.data.base.obj.madvise(mmap.MADV_REMOVE)  # type: ignore[union-attr]

    def find(self, address: int) -> Allocation | None:
        return self.allocations.get(address >> WINDOW_BITS)

    def close(self) -> None:
        if self.fd is not None:
            os.close(self.fd)

    def _reserve(self, nbytes: int) -> Array:
        try:
            if self.fd is None:
                return np.frombuffer(mmap.mmap(-1, nbytes, mmap.MAP_PRIVATE), np.uint8)
            offset, self._file_bytes = self._file_bytes, self._file_bytes + align_up(nbytes, _PAGE_BYTES)
            os.ftruncate(self.fd, self._file_bytes)
            return np.frombuffer(mmap.mmap(self.fd, nbytes, offset=offset), np.uint8)
        except OSError as error:
            raise InputError(f"cannot set aside {nbytes:,} bytes of memory: {error.strerror}") from None
