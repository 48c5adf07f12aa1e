"""Arithmetic on stretches of time, held as an array of starts and an array of ends."""

import numpy as np

from ascendsim.models.dtypes import Array


def newly_covered(starts: Array, ends: Array) -> Array:
    """How much each interval adds to the union of those before it. They must be sorted by start."""
    covered_to = np.maximum.accumulate(np.append(0.0, ends))[:-1]
    added: Array = np.maximum(ends - np.maximum(starts, covered_to), 0)
    return added


def union_length(starts: Array, ends: Array) -> float:
    order = np.argsort(starts, kind="stable")
    return float(newly_covered(starts[order], ends[order]).sum())


def coverage(starts: Array, ends: Array, edges: Array) -> Array:
    """The share of each step between neighbouring edges that the intervals fill. They must be sorted by start."""
    if not starts.size:
        return np.zeros(edges.size - 1)
    added, reached = newly_covered(starts, ends), np.maximum.accumulate(ends)
    total = np.cumsum(added)
    corners, filled = np.column_stack([reached - added, reached]), np.column_stack([total - added, total])
    shares: Array = np.diff(np.interp(edges, corners.ravel(), filled.ravel())) / np.diff(edges)
    return shares


def mean_rate(starts: Array, ends: Array, amounts: Array, edges: Array) -> Array:
    """Amount per unit of time between neighbouring edges, with each amount spread evenly over its interval."""
    if not starts.size:
        return np.zeros(edges.size - 1)
    ends = np.maximum(ends, starts + 1e-3)
    rates = amounts / (ends - starts)
    times = np.concatenate([starts, ends])
    order = np.argsort(times, kind="stable")
    times, rate_after = times[order], np.cumsum(np.concatenate([rates, -rates])[order])
    total = np.append(0.0, np.cumsum(rate_after[:-1] * np.diff(times)))
    means: Array = np.maximum(np.diff(np.interp(edges, times, total)) / np.diff(edges), 0)
    return means
