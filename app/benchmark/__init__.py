"""The regression gate: a suite of cases, compared with a committed baseline."""
