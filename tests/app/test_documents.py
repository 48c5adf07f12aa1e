import contextlib
import random
from pathlib import Path

import pytest

from ascendsim import InputError, load_chip
from ascendsim.benchmark.suite import read_suite
from ascendsim.launch_file.schema import LaunchFile
from ascendsim.models import documents, files
from ascendsim.sweeps.grid import parse_values

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{at + 1}: &a{at + 1} [{f'*a{at}, ' * 9}]\n" for at in range(12))
PIECES = [*"{}[]:,-#&*!|>'\"\\\n\t .x019", "..", "<<: ", "null", "1e999", "? ", "---\n", "\\U9", "中", "\0"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_chip_file_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "我的 芯片.yaml"
    path.write_text("# 降频\nextends: 910B2\nclock_mhz: 1.65e3  # 兆赫\nub_bytes: 1e5\ngm:\n", encoding, newline="\r\n")
    chip = load_chip(path)
    assert (chip.clock_mhz, chip.ub_bytes, chip.gm) == (1650, 100_000, load_chip("910b2").gm)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", ":2: 'a' is given twice"),
        ("a:\n\tb: 1", ":2: found a tab; YAML takes only spaces"),
        ("a: [1,\nb: 2\n", "(while parsing a flow sequence from line 1)"),
        ("- a", ": expected lines of the form 'key: value'"),
        ("a: " + "[" * 100_000, "32 levels"),
        ("a: &a [*a]", "32 levels"),
        (LAUGHS, "past the limit of 50,000 values"),
        ("#" * 2_000_000, ": larger than the limit of 1 MiB"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_yaml_is_refused(write, text, message):
    path = write("bad.yaml", text)
    with pytest.raises(InputError) as error:
        documents.read(path)
    assert str(error.value).startswith(str(path))
    assert message in str(error.value)


def test_mangled_text_is_read_or_refused(examples, tmp_path):
    def read_launch_file(path):
        documents.build(LaunchFile, documents.read_versioned(path, 1), str(path))

    samples = [
        (read_launch_file, (examples / "launch_file/scale.yaml").read_text()),
        (read_suite, (Path(__file__).parents[2] / "benchmarks/regression/suite.yaml").read_text()[:450]),
        (lambda path: parse_values(path.read_text()), "1..64:x2,[8,16],0..9:3"),
    ]
    generator, path, accepted = random.Random(0), tmp_path / "mangled.yaml", 0
    for read, text in samples * 120:
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text))
            text = text[:at] + generator.choice(PIECES) + text[at + generator.randrange(4) :]
        path.write_text(text, encoding="utf-8")
        with contextlib.suppress(InputError):
            read(path)
            accepted += 1
    assert 30 < accepted < 330


def test_a_failed_write_keeps_the_earlier_file(write, tmp_path):
    path = write("baseline.yaml", "earlier")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]
