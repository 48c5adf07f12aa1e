from pathlib import Path

from ascendsim.models.isa.reference import MARKER, updated
from ascendsim.models.isa.signature import Parameter, Signature, python_name
from ascendsim.models.isa.table import ROWS


def test_the_reference_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    assert page == updated(page), MARKER


def test_no_two_rows_share_a_python_name():
    rows = {}
    assert [name for name, row in ROWS.items() if rows.setdefault(python_name(name), row) is not row] == []


def test_a_signature():
    signature = Signature.parse("<T, bool on=true>(List<Local<T>, 16> rows, Out<uint64_t> kept, T scalar) -> float")
    assert signature.returns == "float"
    assert signature.inputs == (
        Parameter("List<Local<T>, 16>", "rows", None),
        Parameter("T", "scalar", None),
        Parameter("bool", "on", "true"),
    )
