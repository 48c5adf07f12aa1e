"""The points of a sweep, and the command line's way of writing their values."""

import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ascendsim.models import documents
from ascendsim.models.chip import Chip, load_chip
from ascendsim.models.errors import InputError
from ascendsim.sim.launch import Options, checked_block_dim
from ascendsim.sweeps.point import RESERVED, Setup

MAX_POINTS = 100_000
MAX_CHIPS = 1_000

_RANGE = re.compile(r"(?P<first>[-+]?\d\w*)\s*\.\.\s*(?P<last>[-+]?\d\w*)\s*(?::\s*(?P<times>[x*])?(?P<step>.*))?")
_ITEM = re.compile(r"(?:\[[^\[\]]*\]|[^,])+")  # commas in brackets belong to a shape


def parse_values(text: str) -> list[Any]:
    """The values of `1024,4096`, `1..64`, `0..4096:256` or `256..16384:x2`. A range includes both its ends."""
    values: list[Any] = []
    for item in filter(None, map(str.strip, _ITEM.findall(text))):
        if found := _RANGE.fullmatch(item):
            values += itertools.islice(_range(found), MAX_POINTS + 1)
        elif re.fullmatch(r"[-+.\d]*\d\s*\.\.[^/]*", item):
            raise InputError(f"'{item}' is not a range of whole numbers, such as 1..64, 0..4096:256 or 256..8192:x2")
        else:
            values.append(documents.plain(documents.Text(item)))
        if len(values) > MAX_POINTS:
            raise InputError(f"'{text[:80]}' has more values than a sweep's limit of {MAX_POINTS:,} points")
    return values


def _range(found: re.Match[str]) -> Iterable[int]:
    first, last, step = (
        documents.build(int, "1" if found[part] is None else found[part], found[0], part)
        for part in ("first", "last", "step")
    )
    if first > last or step < 1 or (found["times"] and (step < 2 or first < 1)):
        raise InputError(f"the range '{found[0]}' must climb from its first value to its last")
    if found["times"]:
        return itertools.takewhile(last.__ge__, (first * step**power for power in itertools.count()))
    return range(first, last + 1, step)


def setups(
    params: Mapping[str, Any], block_dim: Any, hw: Any, settings: Mapping[str, Any], **options: Any
) -> list[Setup]:
    """Every combination. Each argument holds one value or several; `options` are the other fields of `Options`."""
    params = {name: _axis(name, values) for name, values in params.items()}
    settings = {name: _axis(name, values) for name, values in settings.items()}
    bases = _axis("hw", hw)
    blocks = [None] if block_dim is None else [checked_block_dim(one) for one in _axis("block_dim", block_dim)]
    chip_count = len(bases) * math.prod(map(len, settings.values()))
    count = chip_count * len(blocks) * math.prod(map(len, params.values()))
    if count > MAX_POINTS:
        raise InputError(f"the grid has {count:,} points, past the limit of {MAX_POINTS:,}")
    if chip_count > MAX_CHIPS:
        raise InputError(f"the grid has {chip_count:,} different chips, past the limit of {MAX_CHIPS:,}")

    machines = []
    for base, changes in itertools.product(bases, _combinations(settings)):
        common = Options(load_chip(base, changes), **options)
        label = {"hw": base.name if isinstance(base, Chip) else os.fspath(base)} if len(bases) > 1 else {}
        for count_of_blocks in blocks:
            place = ({} if count_of_blocks is None else {"block_dim": count_of_blocks}) | label | changes
            machines.append((place, replace(common, block_dim=count_of_blocks)))
    taken = RESERVED | machines[0][0].keys()
    return [
        Setup({f"p.{name}" if name in taken else name: value for name, value in chosen.items()} | place, chosen, how)
        for chosen in _combinations(params)
        for place, how in machines
    ]


def _axis(name: str, given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(itertools.islice(given, MAX_POINTS + 1)) if several else [given]
    if not values:
        raise InputError(f"'{name}' has no values to sweep")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _combinations(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
