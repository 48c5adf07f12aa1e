"""The keys of a launch file. A `Text` may hold parameters, and is worked out once their values are known."""

from dataclasses import dataclass, field

from ascendsim.models.documents import Text, within

FORMAT_VERSION = 1


@dataclass(frozen=True)
class LaunchFile:
    source: Text
    entry: Text | None = None
    parameters: dict[str, Text] = field(default_factory=dict)
    defines: dict[str, Text] = field(default_factory=dict)
    include_dirs: list[Text] = field(default_factory=list)
    block_dim: Text | None = None
    auto_sync: bool = True
    seed: int = within(0, 2**63, default=0)
    arguments: dict[str, object] = field(default_factory=dict)  # a number, null, a list of tensors, or a form below


@dataclass(frozen=True)
class Expectation:
    file: Text | None = None
    function: Text | None = None
    rtol: float | None = within(0, 10**9, default=None)
    atol: float | None = within(0, 10**30, default=None)


@dataclass(frozen=True)
class Tensor:
    dtype: Text | None = None
    shape: list[Text] | Text | None = None
    random: list[Text] | None = None
    fill: list[Text] | Text | None = None
    file: Text | None = None
    expect: Expectation | None = None


@dataclass(frozen=True)
class Struct:
    fields: dict[str, object]
    struct: Text | None = None


@dataclass(frozen=True)
class Scratch:
    workspace: Text  # bytes


@dataclass(frozen=True)
class Alias:
    same_as: Text
    expect: Expectation | None = None


Form = Tensor | Struct | Scratch | Alias
# The key that tells each form from a tensor.
FORMS: dict[str, type[Form]] = {"fields": Struct, "struct": Struct, "workspace": Scratch, "same_as": Alias}
