"""The race checker against the definition: a graph of every start and end, and a comparison of every two accesses."""

import functools
import itertools
from collections import defaultdict

import pytest
from random_kernels import random_launch

import ascendsim


def happens_before(blocks):
    """For each ("start" or "end", line), all that surely comes before it."""
    edges = defaultdict(list)
    barriers = [[step for step in steps if step.kind == "sync-all"] for steps in blocks]
    for own, steps in zip(barriers, blocks, strict=True):
        for at, step in enumerate(steps):
            start, end, earlier = edges["start", step.line], edges["end", step.line], steps[:at]
            end.append(("start", step.line))
            for other in earlier:
                blocks_issue = other.pipe == "S" and other.kind in ("wait", "all", "sync-all")
                if blocks_issue or (other.pipe == step.pipe and other.kind in ("wait", "barrier")):
                    start.append(("end", other.line))
                if step.kind in ("all", "sync-all") or (other.pipe == step.pipe and step.kind in ("set", "barrier")):
                    end.append(("end", other.line))
            if step.kind == "wait":
                sets = [other for other in steps if other.kind == "set" and other.flag == step.flag]
                taken = sum(other.kind == "wait" and other.flag == step.flag for other in earlier)
                end.append(("end", sets[taken].line))
            if step.kind == "sync-all":
                turn = [one.line for one in own].index(step.line)
                for theirs, their_steps in zip(barriers, blocks, strict=True):
                    end += [("end", other.line) for other in their_steps if other.line < theirs[turn].line]

    @functools.cache
    def before(node):
        return frozenset(edges[node]).union(*map(before, edges[node]))

    return before


def races(blocks):
    before, found = happens_before(blocks), {"ub": set(), "gm": set()}
    accesses = [(block, step) for block, steps in enumerate(blocks) for step in steps if step.kind == "work"]
    for (first_block, first), (second_block, second) in itertools.combinations(accesses, 2):
        shared = first.writes & (second.reads | second.writes) | first.reads & second.writes
        if not shared or first.pipe == second.pipe == "S":
            continue
        if ("end", first.line) in before(("start", second.line)) or ("end", second.line) in before(
            ("start", first.line)
        ):
            continue
        for memory in {memory for memory, _ in shared}:
            if memory == "gm" or first_block == second_block:
                found[memory].add(frozenset((first.line, second.line)))
    return found


@pytest.mark.parametrize(("length", "cores", "seeds"), [(8, 1, 300), (6, 3, 200), (150, 1, 12)])
def test_the_checker_and_the_oracle_agree(length, cores, seeds):
    racy = 0
    for seed in range(seeds):
        launch, blocks = random_launch(seed, length, cores)
        result = ascendsim.run(launch, auto_sync=False, strict=False)
        assert result.run.completed, seed
        reported = {"ub": set(), "gm": set()}
        for finding in result.findings:
            if "nothing orders them" in finding.message:
                pair = frozenset(location.line for location in finding.locations[:2])
                reported["ub" if "UB bytes" in finding.message else "gm"].add(pair)
        expected = races(blocks)
        for memory, pairs in expected.items():
            assert reported[memory] <= pairs, seed
            assert bool(reported[memory]) == bool(pairs), seed
        racy += any(expected.values())
    assert 0.05 * seeds < racy < 0.95 * seeds


def test_auto_sync_leaves_no_race_that_the_compiler_covers():
    for seed in range(150):
        launch, blocks = random_launch(seed, 10, 1)
        pipes = {step.line: step.pipe for step in blocks[0]}
        for finding in ascendsim.run(launch, strict=False).findings:
            if "nothing orders them" in finding.message:
                pair = {pipes[location.line] for location in finding.locations[:2]}
                assert "S" not in pair and pair != {"V"}, seed
