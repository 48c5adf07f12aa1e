import re

import pytest

from ascendsim.calibration.refit import PRIORS, owner, with_number
from ascendsim.models import documents
from ascendsim.models.chip import load_chip, shipped_chips
from ascendsim.models.errors import InputError


def marks(data, lines, prefix=""):
    for key, value in data.items():
        if isinstance(value, dict):
            yield from marks(value, lines, f"{prefix}{key}.")
        elif key != "extends" and documents.number(value) is not None:
            found = re.search(r"# (\w+)", lines[int(value.place.rpartition(":")[2]) - 1])
            yield prefix + key, found and found[1]


def test_every_number_is_marked_and_the_fitted_ones_are_those_of_the_fit():
    found = {
        (name, key): mark
        for name, path in shipped_chips().items()
        for key, mark in marks(documents.read(path), path.read_text("utf-8").splitlines())
    }
    assert set(found.values()) == {"specified", "measured", "fitted", "assumed"}
    assert {place for place, mark in found.items() if mark == "fitted"} == set(map(owner, PRIORS))


def test_the_shipped_chips():
    chips = {name: load_chip(name) for name in shipped_chips()}
    assert {name: (chip.vector_cores, chip.clock_mhz, chip.l2.size_mib) for name, chip in chips.items()} == {
        "910b1": (48, 1850, 192),
        "910b2": (48, 1800, 192),
        "910b3": (40, 1800, 192),
        "910b4": (40, 1650, 96),
        "910_9362": (40, 1650, 168),
        "910_9392": (48, 1850, 192),
    }
    assert chips["910_9362"].gm == chips["910b1"].gm


def test_settings_lie_over_a_file_and_a_file_over_its_parent(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: 910_9362\nclock_mhz: 1500\ngm: {latency_ns: 300}\n")
    (tmp_path / "card.yaml").write_text("extends: base.yaml\ngm: {bandwidth_gbps: 1e3}\n")
    changes = {"name": "card", "clock_mhz": 1500, "gm.bandwidth_gbps": 1000, "gm.latency_ns": 200}
    chip = load_chip(tmp_path / "card.yaml", {"gm.latency_ns": 200})
    assert chip.numbers() == load_chip("910_9362").numbers() | changes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: card.yaml", "goes round in a circle"),
        ("extends: 910b9", "no chip or chip file '910b9'"),
        ("extends: 910b2\ngm:\n  bandwidth_gbps: 0", r"card.yaml:3: 'gm.bandwidth_gbps' must be from 1 to"),
        ("extends: 910b2\nvector:\n  repeat_cycles: {simpel: 1}", r"card.yaml:3: unknown key .*simple"),
        ("clock_mhz: 1000", "is missing"),
    ],
)
def test_a_bad_chip_file(tmp_path, text, message):
    (tmp_path / "card.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_chip(tmp_path / "card.yaml")


def test_the_fit_rewrites_one_number_in_place():
    text = "gm:\n  latency_ns: 240   # fitted\nl2:\n  latency_ns: 104   # fitted\n"
    assert with_number(text, "l2.latency_ns", 99.25) == text.replace("104  ", "99.25")
