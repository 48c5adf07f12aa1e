"""Makes a compiled kernel's recorded calls on a core, as a Python kernel would make them itself."""

import json
import signal
import struct
from array import array
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import groupby, islice
from typing import Any

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.errors import InputError
from ascendsim.models.isa.signature import snake_case
from ascendsim.models.isa.table import ROWS, Form
from ascendsim.models.isa.types import TYPES
from ascendsim.models.tensors import VECCALC, gm_kind
from ascendsim.sim.arena import ValuesNeeded
from ascendsim.sim.ascendc.child import UB_BASE, Child, Command, Ended
from ascendsim.sim.ascendc.pipe_calls import NoTicket, NotSetUp, PipeCalls
from ascendsim.sim.core import Core
from ascendsim.sim.findings import Overdue
from ascendsim.sim.machine import Machine
from ascendsim.sim.polling import PollWatch
from ascendsim.sim.scalar import Touch

DEFINE, END_OF_LOOP = -1, -2
# Makes one call, taking its moving words from the batch. It returns an answer, or a function that gives one.
Handler = Callable[[Core, Iterator[int]], Any]

_BLOCK_END = object()


def definition(words: Iterator[int]) -> tuple[int, tuple[int, ...], str, list[Any]]:
    """A call's number, frames, name and constant arguments."""
    number, length = next(words), next(words)
    frames, (name, *arguments) = json.loads(array("q", islice(words, length)).tobytes())
    return number, tuple(frames[1:]), name, arguments


class Replay:
    def __init__(self, child: Child, machine: Machine) -> None:
        self._child, self._machine = child, machine
        self._tickets: list[Any] = [NoTicket(), machine.buffer(0, machine.chip.ub_bytes, VECCALC, 0)]
        self._pipe_calls = PipeCalls(self._tickets)
        self._handlers: dict[int, Handler] = {DEFINE: self._define, END_OF_LOOP: self._end_loop}
        self._sites: dict[int, int] = {}
        self._touches: list[Touch] = []
        self._hidden: set[int] = set()
        if not machine.with_values:
            child.tell(Command.HIDE, UB_BASE, machine.arena.ub.size)

    def run(self, core: Core) -> Iterator[bool]:
        polls = PollWatch(core.program, self._machine.polling_sites)
        try:
            self._resume(Command.START, core.block, core.slot)
            while True:
                words, waits = self._child.receive()
                answer = self._apply(core, iter(words))
                if answer is _BLOCK_END:
                    self._pipe_calls.end_block(core)
                    return
                if waits:
                    while not core.settle():
                        yield True
                    if polls.is_spinning():
                        yield False
                    self._resume(
                        Command.RESUME, *_words(answer(core.settled_ub()) if callable(answer) else answer), core.slot
                    )
        except Ended:
            raise self._crashed(core) from None
        except Overdue:
            crash = self._child.crash()
            self._machine.overdue_site = (
                self._machine.sites.number(crash.frames) if crash and len(crash.frames) > 1 else 0
            )
            raise

    def _resume(self, command: Command, *words: int) -> None:
        """Memory whose values were skipped is hidden first, so that even a raw pointer cannot read it unnoticed."""
        arena = self._machine.arena
        for window in arena.stale - self._hidden:
            self._hidden.add(window)
            if allocation := arena.allocations.get(window):
                self._child.tell(Command.HIDE, allocation.address, allocation.data.size)
        self._child.tell(command, *words)

    def _apply(self, core: Core, words: Iterator[int]) -> Any:
        handlers, answer, number = self._handlers, None, DEFINE
        try:
            for number in words:
                answer = handlers[number](core, words)
        except InputError as error:
            raise self._machine.sites.placed(error, self._sites.get(number, 0)) from None
        except NotSetUp:
            message = "this tensor or queue was never set up; call InitBuffer, and then AllocTensor or Get"
            raise core.stop("queue-misuse", message, self._sites[number]) from None
        return answer

    def _crashed(self, core: Core) -> BaseException:
        self._child.process.wait()
        crash = self._child.crash()
        if crash and crash.signal == signal.SIGSEGV and not self._machine.with_values:
            return ValuesNeeded()
        if crash is None:
            return core.stop(
                "crash",
                f"the kernel ended its process with status {self._child.process.returncode}",
                *core.program.sites[-1:],
            )
        return core.stop(
            "crash",
            f"the kernel {crash.cause}",
            self._machine.sites.number(crash.frames),
        )

    def _end_loop(self, core: Core, _: Iterator[int]) -> None:
        touches, self._touches = self._touches, []
        core.touch(touches)

    def _define(self, _: Core, words: Iterator[int]) -> None:
        number, frames, name, arguments = definition(words)
        site = self._sites[number] = self._machine.sites.number(frames)
        row, _slash, form = name.partition("/")
        if form:
            self._handlers[number] = self._table_call(ROWS[row].forms[int(form)], arguments, site)
        elif name == "Touch":
            self._handlers[number] = self._touch(site, *arguments)
        elif name == "Constants":
            self._handlers[number] = lambda core, words: self._allocate_constants(*arguments)
        elif name == "BlockEnd":
            self._handlers[number] = lambda core, words: _BLOCK_END
        else:
            self._handlers[number] = self._queue_call(name, site) or self._pipe_call(name, arguments, site)

    def _allocate_constants(self, nbytes: int) -> int:
        allocation = self._machine.arena.allocate("the kernel's constants", nbytes)
        self._child.map(allocation)
        return allocation.address

    def _table_call(self, form: Form, arguments: list[Any], site: int) -> Handler:
        tickets, constants = self._tickets, [_constant(argument) for argument in arguments]
        tensors = [(at, *argument[1:]) for at, argument in enumerate(arguments) if _tag(argument) == "local"]
        has_operand, is_float = form.operand_at is not None, ["scalar", 1] in arguments
        # A list of tensors moves too, and is rare enough for the plain way.
        nested = any(_tag(item) == "local" for argument in arguments if _tag(argument) for item in argument[1:])

        def handler(core: Core, words: Iterator[int]) -> Any:
            if nested:
                inputs = [self._value(argument, words) for argument in arguments]
            else:
                inputs = constants.copy()
                for at, dtype, offset in tensors:
                    inputs[at] = tickets[next(words)].get(dtype, offset)
            operand = (_float(next(words)) if is_float else next(words)) if has_operand else None
            return core.perform(form, tuple(inputs), operand, site).answer

        return handler

    def _queue_call(self, name: str, site: int) -> Handler | None:
        """Most of a kernel's calls are these four, so they are decoded directly."""
        tickets = self._tickets
        handlers: dict[str, Handler] = {
            "AllocTensor": lambda _, words: tickets.append(tickets[next(words)].alloc_tensor(site)),
            "EnQue": lambda _, words: tickets[next(words)].enque(tickets[next(words)], site),
            "DeQue": lambda _, words: tickets.append(tickets[next(words)].deque(site)),
            "FreeTensor": lambda _, words: tickets[next(words)].free_tensor(tickets[next(words)], site),
        }
        return handlers.get(name)

    def _pipe_call(self, name: str, arguments: list[Any], site: int) -> Handler:
        method = getattr(self._pipe_calls, snake_case(name))
        return lambda core, words: method(
            core, site, *[next(words) if _tag(one) == "scalar" else self._value(one, words) for one in arguments]
        )

    def _touch(self, site: int, op: str, element_bytes: int) -> Handler:
        def handler(_: Core, words: Iterator[int]) -> None:
            ticket = next(words)
            if not ticket:
                raise NotSetUp
            buffer = None if ticket < 0 else self._tickets[ticket]
            addresses = list(islice(words, next(words)))
            runs = [addresses]
            if min(addresses) >> WINDOW_BITS != max(addresses) >> WINDOW_BITS:  # one line, several GM tensors
                runs = [list(run) for _, run in groupby(sorted(addresses), lambda address: address >> WINDOW_BITS)]
            self._touches += [Touch(site, op, buffer, element_bytes, run) for run in runs]

        return handler

    def _value(self, argument: Any, words: Iterator[int]) -> Any:
        match argument:
            case ["ticket"]:
                return self._tickets[next(words)]
            case ["local", dtype, offset]:
                return self._tickets[next(words)].get(dtype, offset)
            case ["tuple", *items]:
                return tuple([self._value(item, words) for item in items])
            case [str(name), *items] if name in TYPES and not issubclass(TYPES[name], IntEnum):
                return TYPES[name](*[self._value(item, words) for item in items])
        return _constant(argument)


def _tag(argument: Any) -> str | None:
    return argument[0] if isinstance(argument, list) else None


def _constant(argument: Any) -> Any:
    match argument:
        case ["local" | "scalar", *_]:
            return None
        case ["global", dtype, hint]:
            return gm_kind(dtype, hint)
        case ["float", bits]:
            return _float(bits)
        case ["tuple", *items]:
            return tuple(map(_constant, items))
        case [name, *items]:
            return TYPES[name](*map(_constant, items))
    return argument


def _float(word: int) -> float:
    value: float = struct.unpack("d", struct.pack("q", word))[0]
    return value


def _words(answer: Any) -> list[int]:
    """Integers as they are, and other numbers as the bits of a double."""
    values = () if answer is None else answer if isinstance(answer, tuple) else (answer,)
    return [
        (int(value) + 2**63) % 2**64 - 2**63
        if hasattr(value, "__index__")
        else struct.unpack("q", struct.pack("d", value))[0]
        for value in values
    ]
