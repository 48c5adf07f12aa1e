"""Anything that can be run, in one shape: a built-in kernel, a Python file, a launch file, a program or an operator."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim import kernels, user_code
from ascendsim.models.chip import Chip
from ascendsim.models.errors import InputError, suggest
from ascendsim.outcome import Outcome, Shape
from ascendsim.parameters import check_names, defaults_of, launch_keywords
from ascendsim.result import Result
from ascendsim.sim.launch import Launch, Options
from ascendsim.sim.run import run_launch

Source = str | os.PathLike[str] | Callable[..., Launch]

FUNCTION, PYTHON_FILE, LAUNCH_FILE = "a launch function", "a Python file", "a launch file"
BUILT_IN, PROGRAM, OPERATOR = "a built-in kernel", "an Ascend C program", "an operator's folder"
_KIND_OF_SUFFIX = {
    ".py": PYTHON_FILE,
    **dict.fromkeys((".yaml", ".yml"), LAUNCH_FILE),
    **dict.fromkeys((".asc", ".cpp", ".cc", ".cxx", ".cce"), PROGRAM),
}
_OPERATOR_FIELDS = ("inputs", "outputs", "attrs", "expect", "reference", "tiling", "op")
# For each field, its name on the command line and the kinds that take it.
_TAKERS = {
    "defines": ("-D", PROGRAM, LAUNCH_FILE),
    "include_dirs": ("-I", PROGRAM, LAUNCH_FILE),
    "value_tolerance": ("--tolerance", OPERATOR),
    "argv": ("arguments after --", PROGRAM),
    **{name: (f"--{name.removesuffix('s')}", OPERATOR) for name in _OPERATOR_FIELDS},
}


@dataclass(frozen=True)
class Target:
    """What to run, short of its parameters. It holds only names, so that it can be sent to another process."""

    source: Source
    _: KW_ONLY
    base: Path = Path()  # where relative paths start
    defines: Mapping[str, Any] = field(default_factory=dict)
    include_dirs: Sequence[str | Path] = ()
    argv: Sequence[str] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)
    outputs: Mapping[str, Any] = field(default_factory=dict)
    attrs: Mapping[str, Any] = field(default_factory=dict)
    expect: Mapping[str, Any] = field(default_factory=dict)
    reference: str | Callable[..., Any] | None = None
    tiling: Mapping[str, Any] = field(default_factory=dict)
    op: str | None = None
    value_tolerance: float | None = None

    def __post_init__(self) -> None:
        kind = self.kind
        for name, (option, *kinds) in _TAKERS.items():
            if getattr(self, name) and kind not in kinds:
                raise InputError(f"{self} is {kind}, and only {' or '.join(kinds)} takes {option} ('{name}')")

    def __str__(self) -> str:
        return getattr(self.source, "__name__", "launch") if callable(self.source) else os.fspath(self.source)

    @property
    def path(self) -> Path:
        return self.base / str(self)

    @property
    def kind(self) -> str:
        if callable(self.source):
            return FUNCTION
        if not isinstance(self.source, str | os.PathLike):
            raise InputError(f"a target is a name, a path or a launch function, not {type(self.source).__name__}")
        if self.source in kernels.BUILT_IN:
            return BUILT_IN
        if self.path.is_dir():
            return OPERATOR
        if not self.path.exists():
            hint = "" if self.path.suffix or os.sep in str(self) else f"; {suggest(str(self), kernels.BUILT_IN)}"
            raise InputError(f"{self.path}: no such file, folder or built-in kernel{hint}")
        if self.path.suffix.lower() not in _KIND_OF_SUFFIX:
            raise InputError(f"{self.path}: cannot be run; a target's name ends in {', '.join(_KIND_OF_SUFFIX)}")
        return _KIND_OF_SUFFIX[self.path.suffix.lower()]

    def defaults(self, chip: Chip) -> dict[str, Any]:
        """The parameters that it declares. A program has none, and an operator's are whatever its options name."""
        if self.kind == LAUNCH_FILE:
            from ascendsim.launch_file.reader import parameter_defaults

            return parameter_defaults(self.path, chip)
        if self.kind in (OPERATOR, PROGRAM):
            return {}
        with self._function() as function:
            return defaults_of(function)

    def run(self, params: Mapping[str, Any], options: Options) -> Outcome:
        if self.kind == PROGRAM:
            return self._run_program(params, options)
        with self.launched(params, options.chip, options.block_dim) as launch:
            result = Result(run_launch(launch, options))
        return Outcome([result], shapes=_shapes(launch), plan=getattr(launch, "plan", None))

    @contextmanager
    def launched(self, params: Mapping[str, Any], chip: Chip, block_dim: int | None = None) -> Iterator[Launch]:
        """The launch for these parameters. Run it inside the block, where the user's errors get the user's lines."""
        kind = self.kind
        if kind == LAUNCH_FILE:
            from ascendsim.launch_file.reader import read_launch

            yield read_launch(self.path, params, chip, self.defines, self._include_dirs(), block_dim)
        elif kind == OPERATOR:
            from ascendsim.operators import operator_launch

            given = {name: getattr(self, name) for name in _OPERATOR_FIELDS}
            given["tolerance"] = self.value_tolerance
            yield operator_launch(self.path, **given, params=params, hw=chip, base=self.base)
        elif kind == PROGRAM:
            raise InputError(f"{self} is a whole program, and this needs a single launch; `ascendsim init` writes one")
        else:
            with self._function() as function:
                yield self._call(function, params, chip)

    @contextmanager
    def _function(self) -> Iterator[Callable[..., Any]]:
        if self.kind == PYTHON_FILE:
            with user_code.running(self.path):
                yield user_code.find(self.path, "launch")
        else:
            yield self.source if callable(self.source) else kernels.BUILT_IN[str(self)]

    def _call(self, function: Callable[..., Any], params: Mapping[str, Any], chip: Chip) -> Launch:
        launch = function(**launch_keywords(self, function, params, chip))
        if not isinstance(launch, Launch):
            raise InputError(f"{self}: launch() must return an ascendsim.Launch, not {type(launch).__name__}")
        return launch

    def _run_program(self, params: Mapping[str, Any], options: Options) -> Outcome:
        from ascendsim.sim.ascendc.program import run_program

        check_names(self, params, [])
        done = run_program(self.path, options, defines=self.defines, include_dirs=self._include_dirs(), argv=self.argv)
        results = [Result(run) for run in done.runs]
        return Outcome(results, exit_status=done.exit_status, is_program=True, host_findings=tuple(done.findings))

    def _include_dirs(self) -> list[Path]:
        return [self.base / folder for folder in self.include_dirs]


def _shapes(launch: Launch) -> tuple[Shape, ...]:
    return tuple(
        Shape(name, array.dtype.name, array.shape, array.nbytes)
        for name, argument in zip(launch.names, launch.unfilled_arguments, strict=True)
        for array in (argument if isinstance(argument, list) else [argument])
        if isinstance(array, np.ndarray) and array.dtype.names is None and name != "tiling"
    )
