"""Flags and barriers, within a core and between cores, and the scalar unit's data cache."""

from enum import IntEnum
from typing import Any

from ascendsim.models.errors import NotModelledError
from ascendsim.models.instruction import (
    CACHE_FLUSH,
    CROSS_SET,
    CROSS_WAIT,
    MAILBOX,
    Instruction,
    barrier,
    flag_pair,
    scalar_call,
)
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import enumeration, public
from ascendsim.models.pipes import ALL, EVENT_IDS, MTE3, PIPES, Flag, Pipe, S, V, pipes_of

CROSS_CORE_IDS = 16
_SYNC_ALL_ID = 14
_BY_PIPES = "(pipe_t source, pipe_t target, int32_t eventId)"
_BY_EVENT = "<HardEvent event>(int32_t eventId)"


@public
class CacheLine(IntEnum):
    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


@public
class DcciDst(IntEnum):
    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


@define("SetFlag set_flag", _BY_PIPES, _BY_EVENT, yields=True)
@define("WaitFlag wait_flag", _BY_PIPES, yields=True, flush_if="target == PIPE_S")
@define("WaitFlag wait_flag", _BY_EVENT, yields=True, flush_if=f"int(event) % {len(Pipe)} == PIPE_S")
def _flag(call: Call, event_id: int, source: Pipe = S, target: Pipe = S, event: int | None = None) -> None:
    source, target = (source, target) if event is None else pipes_of(event)
    is_set = call.name == "SetFlag"
    if source == target == V:
        if is_set:
            call.steps.append(barrier(V))
    elif source == target or source not in PIPES or target not in PIPES:
        advice = f"use PipeBarrier<PIPE_{source.name}>" if source == target else "it has S, V, MTE2 and MTE3"
        call.fault("flag-misuse", f"names {source.name}_{target.name}, which is no event of a vector core; {advice}")
    else:
        if not 0 <= event_id < EVENT_IDS:
            call.fault("flag-misuse", f"has event id {event_id}, but ids run from 0 to {EVENT_IDS - 1}")
        call.steps.append(flag_pair(Flag(source, target, event_id % 128))[not is_set])


@define("PipeBarrier pipe_barrier", "<pipe_t pipe>()", "(pipe_t pipe)", yields=True, flush_if="pipe == PIPE_ALL")
def _barrier(call: Call, pipe: Pipe) -> None:
    if pipe == S:
        call.fault("flag-misuse", "does not take PIPE_S, which is always in order; remove it", "warning")
    elif pipe in PIPES or pipe == ALL:
        call.steps.append(barrier(pipe))


@define("CrossCoreSetFlag", "<uint8_t mode, pipe_t pipe>(uint16_t flagId)", yields=True)
def _cross_set(call: Call, flag_id: int, mode: int, pipe: Pipe) -> None:
    if mode not in (0, 1):
        raise NotModelledError(f"CrossCoreSetFlag in mode {mode} needs a cube core, which is not modelled")
    if pipe not in PIPES[1:]:
        call.fault("flag-misuse", f"cannot go on PIPE_{pipe.name}; use PIPE_MTE2, PIPE_V or PIPE_MTE3")
        pipe = MTE3
    call.emit(Instruction(call.name, int(pipe), CROSS_SET, flag_code=flag_id % CROSS_CORE_IDS, cross_mode=mode))


@define("CrossCoreWaitFlag", "<uint8_t mode=0, pipe_t pipe=PIPE_S>(uint16_t flagId)", yields=True, flush_if="true")
@define("WaitEvent wait_flag_dev", "(uint16_t flagId)", yields=True, flush_if="true")
def _cross_wait(call: Call, flag_id: int, **_ignored_on_this_chip: Any) -> None:
    call.emit(Instruction(call.name, int(S), CROSS_WAIT, flag_code=flag_id % CROSS_CORE_IDS))


@define(
    "SyncAll",
    "<bool isAivOnly=true>()",
    # The form that polls GM has the same effect.
    "<bool isAivOnly=true>(Global<int32_t> workspace, Local<int32_t> scratch, int32_t usedCores=0)",
    yields=True,
    flush_if="true",
)
def _sync_all(call: Call, used_cores: int = 0, **_: Any) -> None:
    call.steps.append(barrier(ALL))
    call.emit(Instruction(call.name, int(MTE3), CROSS_SET, flag_code=_SYNC_ALL_ID, cross_blocks=used_cores))
    _cross_wait(call, _SYNC_ALL_ID)


@define("ffts_cross_core_sync", "(pipe_t pipe, uint64_t config)", yields=True)
def _cross_set_packed(call: Call, pipe: Pipe, config: int) -> None:
    _cross_set(call, config >> 8, config >> 4 & 3, pipe)


def _mailbox(call: Call, kind: int, event_id: int, block: int) -> None:
    """The library does this by polling GM, between two barriers. It is timed as a cross-core flag."""
    code = CROSS_CORE_IDS + ((event_id + 1) << 16) + block
    call.steps.append(barrier(ALL))
    call.emit(Instruction(call.name, int(MTE3 if kind == CROSS_SET else S), kind, flag_code=code, cross_mode=MAILBOX))


_POLLED = "Global<int32_t> workspace, Local<int32_t> scratch"
_BETWEEN_BLOCKS = f"<bool isAivOnly=true>({_POLLED}, int32_t block, int32_t eventId)"


@define("IBSet", _BETWEEN_BLOCKS, yields=True, flush_if="true")
@define("IBWait", _BETWEEN_BLOCKS, yields=True, flush_if="true")
def _between_blocks(call: Call, block: int, event_id: int, **_: Any) -> None:
    _mailbox(call, CROSS_SET if call.name == "IBSet" else CROSS_WAIT, event_id, block)


_IN_TURN = f"({_POLLED}, int32_t block=block_idx, int32_t blocks=block_num)"


@define("InitDetermineComputeWorkspace", _IN_TURN, yields=True, flush_if="true")
@define("WaitPreBlock", _IN_TURN, yields=True, flush_if="true")
@define("NotifyNextBlock", _IN_TURN, yields=True, flush_if="true")
def _take_turns(call: Call, block: int, blocks: int, **_: Any) -> None:
    """The turn starts with block 0, and goes round."""
    if call.name == "WaitPreBlock":
        _mailbox(call, CROSS_WAIT, -1, block)
    elif call.name == "NotifyNextBlock":
        _mailbox(call, CROSS_SET, -1, (block + 1) % max(blocks, 1))
    elif block == 0:
        _mailbox(call, CROSS_SET, -1, 0)
    else:
        call.steps.append(barrier(ALL))


enumeration("MemDsbT", "ALL DDR UB SEQ")


# The scalar unit's accesses are already in order here, and so are launches. Fetching ahead gains nothing in the model.
@define("DataSyncBarrier", "<MemDsbT memory>()")
@define("SetNextTaskStart", "<pipe_t vectorPipe=PIPE_MTE3, pipe_t cubePipe=PIPE_FIX, bool forced=false>()")
@define("WaitPreTaskEnd", "<bool forced=false>()")
@define("ICachePreLoad", "(int64_t length)")
@define("DataCachePreload", "(Global<uint64_t> src, int64_t offset)")
@define("SetSyncBaseAddr set_ffts_base_addr", "(uint64_t address)")
def _one_scalar_instruction(call: Call, **_: Any) -> None:
    call.emit(scalar_call(call.name, "flag"))


@define("GetSystemCycle get_sys_cnt", "() -> int64_t")
def _read_clock(call: Call) -> None:
    call.fault("limit", "gives 0 here, since times are worked out after the run; read them from the trace", "note")
    call.answer = lambda _: 0


@define(
    "DataCacheCleanAndInvalid",
    "<T, CacheLine lines, DcciDst where=DcciDst::CACHELINE_OUT>(Global<T> tensor)",
    "<T, CacheLine lines, DcciDst where=DcciDst::CACHELINE_UB>(Local<T> local)",
)
def _clean_cache(call: Call, lines: CacheLine, where: DcciDst, tensor: object = None, local: object = None) -> None:
    if tensor:
        entire = lines == CacheLine.ENTIRE_DATA_CACHE
        call.emit(Instruction(call.name, int(S), CACHE_FLUSH, "gm_miss", flag_code=entire))
