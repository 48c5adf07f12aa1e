"""Which barriers can go. The race checker judges the program without them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from ascendsim.models.addresses import FIRST_WINDOW, MAX_ALLOCATION_BYTES, WINDOW_BITS, window_address
from ascendsim.models.instruction import BARRIER, BARRIER_ALL, CROSS_WAIT
from ascendsim.models.program import Program
from ascendsim.reports.advice.dataflow import distinct, gm_accesses, uses_raw_pointers
from ascendsim.reports.sources import site_locations
from ascendsim.reports.summary import cores_used
from ascendsim.sim.arena import Arena
from ascendsim.sim.core import Core
from ascendsim.sim.findings import Finding
from ascendsim.sim.machine import Machine
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location

_MAX_LINES = 12  # each costs a pass of the checker


class Verdict(NamedTuple):
    removable: list[Location]  # all together
    needed: dict[Location, Finding]  # with a race that each prevents
    program: Program  # without the removable ones, and with whatever auto-sync then puts in their place


def judge_barriers(run: Run) -> Verdict:
    """One barrier may be spare only while another stays, so each is judged with the earlier removals made."""
    verdict = Verdict([], {}, run.program)
    if uses_raw_pointers(run.program) or not (lines := _barrier_lines(run)):
        return verdict
    _, before = recheck(run, [])
    if len(lines) > 1:
        program, races = recheck(run, lines)
        if _count(races) <= _count(before):
            return Verdict(lines, {}, program)
    for line in lines:
        program, races = recheck(run, [*verdict.removable, line])
        if _count(races) > _count(before):
            known = Counter({tuple(race.locations): race.count for race in before})
            verdict.needed[line] = max(races, key=lambda race: race.count - known[tuple(race.locations)])
        else:
            verdict = Verdict([*verdict.removable, line], verdict.needed, program)
    return verdict


def _count(races: list[Finding]) -> int:
    return sum(race.count for race in races)


def _barrier_lines(run: Run) -> list[Location]:
    """The lines that are a barrier and nothing else, those that stall all pipes first. A block's last one is free."""
    locations = site_locations(run)
    barriers: Counter[tuple[bool, int]] = Counter()
    other_sites: set[int] = set()
    for block in run.program:
        for (instruction, site), count in Counter(zip(block.instructions[:-1], block.sites, strict=False)).items():
            if instruction.kind not in (BARRIER, BARRIER_ALL):
                other_sites.add(site)
            elif not instruction.inserted:
                barriers[instruction.kind == BARRIER_ALL, site] += count
    ranked = sorted(barriers, key=lambda key: (not key[0], -barriers[key]))
    return list(dict.fromkeys(locations[site] for _, site in ranked if site and site not in other_sites))[:_MAX_LINES]


def recheck(run: Run, without: list[Location]) -> tuple[Program, list[Finding]]:
    """The program issued again through auto-sync and the checks, less the barriers of these lines; and its races."""
    dropped = {site for site, location in enumerate(site_locations(run)) if location in without}
    # Nothing is computed, so an access whose place depends on the data counts as touching all that it might.
    inert = {one: replace(one, compute=None, exact=None, audit=None, faults=()) for one in distinct(run.program)}
    unfinished = set(range(run.block_dim))

    def issue_again(core: Core) -> Iterator[bool]:
        block = run.program[core.block]
        for instruction, site, operand in zip(block.instructions, block.sites, block.operands, strict=True):
            if site not in dropped or instruction.kind not in (BARRIER, BARRIER_ALL) or instruction.inserted:
                core.issue(inert[instruction], site, operand)
            while instruction.kind == CROSS_WAIT and not core.settle():
                yield True
        unfinished.remove(core.block)

    extents: Counter[int] = Counter()
    for _, instruction, address in gm_accesses(run.program):
        window, end = address >> WINDOW_BITS, address + instruction.gm_end - window_address(address)
        extents[window] = max(extents[window], end)
    with closing(Arena(cores_used(run), shared=False)) as arena:
        for window in range(FIRST_WINDOW, max(run.tensor_names, default=0) + 1):
            arena.allocate(run.tensor_names.get(window, ""), min(extents[window], MAX_ALLOCATION_BYTES))
        machine = Machine(run.chip, arena, run.sites, run.block_dim, run.auto_sync, with_values=True, with_checks=True)
        machine.execute(issue_again)
        machine.find_gm_races()
    assert not unfinished  # a barrier only ever delays, so a run that completed does so without it too
    findings = machine.findings.finish(machine.program, run.sites)
    return machine.program, [finding for finding in findings if finding.kind == "race"]
