"""The front end for Python kernels: resumes each block's generator, and finds the lines of its calls."""

import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FrameType, GeneratorType
from typing import Any

from ascendsim.models.errors import InputError
from ascendsim.models.tensors import GlobalTensor, gm_kind
from ascendsim.sim.arguments import Placed
from ascendsim.sim.core import Core
from ascendsim.sim.findings import Overdue
from ascendsim.sim.language import KernelCore
from ascendsim.sim.machine import BlockRunner, Machine
from ascendsim.sim.sites import Location, Sites, Stack

_OUR_FOLDERS = (str(Path(__file__).parent), str(Path(inspect.getfile(GlobalTensor)).parent))


class PythonKernel:
    shares_memory = False

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise InputError(f"a kernel is a generator function or what load() returns, not {type(function).__name__}")
        self._function = function
        self.name: str = getattr(function, "__name__", "kernel")

    def argument_names(self, count: int) -> list[str]:
        signature = inspect.signature(self._function)
        try:
            bound = signature.bind(None, *range(count))
        except TypeError as error:
            raise InputError(f"{self.name}{signature} cannot take the core and {count} arguments: {error}") from None
        names = []
        for name, value in bound.arguments.items():
            names += [f"{name}{at}" for at in range(len(value))] if isinstance(value, tuple) else [name]
        return names[1:]

    def sites(self) -> Sites:
        return Sites(_resolve)

    @contextmanager
    def launched(self, machine: Machine, arguments: Sequence[Any]) -> Iterator[BlockRunner]:
        own_sites: dict[int, int] = {}

        def site_of(frame: FrameType | None) -> int:
            frames = []
            while frame and frame.f_code is not self._run.__code__:
                frames.append((frame.f_code, frame.f_lasti))
                frame = frame.f_back
            return machine.sites.number(tuple(frames))

        yield lambda core: self._run(core, KernelCore(core, site_of, own_sites), [*map(_as_tensor, arguments)])

    def _run(self, core: Core, view: KernelCore, arguments: list[Any]) -> Iterator[bool]:
        try:
            kernel: Any = self._function(view, *arguments)
            if isinstance(kernel, GeneratorType):
                view._frame = kernel.gi_frame
                send, value = kernel.send, None
                try:
                    while True:
                        value = send(value)
                        if not view._owed:
                            kernel.throw(
                                TypeError(
                                    "only flags, barriers and queue events are yielded; use 'yield from' for a helper"
                                )
                            )
                        view._owed = 0
                        if core.at_cross_wait:
                            while not core.settle():
                                yield True
                except StopIteration:
                    pass
            code = getattr(self._function, "__code__", None)
            view._leave(core.machine.sites.number(((code, 0),)) if code else 0)
        except Overdue as stop:
            core.machine.overdue_site = _site_of_error(core, stop)
            raise
        except InputError as error:
            raise core.machine.sites.placed(error, _site_of_error(core, error)) from None
        except Exception as error:
            raise core.stop(
                "crash", f"the kernel raised {type(error).__name__}: {error}", _site_of_error(core, error)
            ) from None


def _as_tensor(argument: Any) -> Any:
    if isinstance(argument, list):
        return [*map(_as_tensor, argument)]
    return GlobalTensor(argument.address, gm_kind(argument.array.dtype)) if isinstance(argument, Placed) else argument


def _site_of_error(core: Core, error: BaseException) -> int:
    frames, entry = [], error.__traceback__
    while entry:
        frames.append((entry.tb_frame.f_code, entry.tb_lasti))
        entry = entry.tb_next
    # Only the frames before the first call into the simulator are the kernel's.
    own = itertools.takewhile(lambda frame: not frame[0].co_filename.startswith(_OUR_FOLDERS), frames[1:])
    return core.machine.sites.number(tuple(reversed(list(own))))


def _resolve(stacks: Sequence[tuple[tuple[CodeType, int], ...]]) -> list[Stack]:
    return [tuple(Location(code.co_filename, _line_of(code, offset)) for code, offset in frames) for frames in stacks]


def _line_of(code: CodeType, offset: int) -> int:
    return next((line for start, end, line in code.co_lines() if start <= offset < end and line), code.co_firstlineno)
