from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim import MTE2, MTE3, InputError, V
from ascendsim.kernels import BUILT_IN
from ascendsim.reports import slices as drawn
from ascendsim.reports.roofline import roofline


def test_slices_of_a_schedule_worked_by_hand(by_hand):
    slices = by_hand.slices
    found = slices.within(0, MTE3)
    spans = np.column_stack([slices.start[found], slices.end[found]]) * 1000
    # The second wait was reached at 160, but the pipe stood idle only once its store had ended.
    assert spans.round().tolist() == [[17, 140], [140, 210], [210, 269], [269, 329]]
    assert slices.look[found].tolist() == [drawn.WAITING, 0, drawn.WAITING, 0]


def test_ping_and_pong_differ_with_queues_and_with_hand_placed_buffers(run_add):
    for result in (run_add(), ascendsim.run(BUILT_IN["csrot"](), block_dim=1, timing_only=True)):
        for pipe in (MTE2, V, MTE3):
            firsts, _ = result.slices.batches(0, pipe)
            looks = result.slices.look[firsts]
            assert looks[np.diff(looks, prepend=-1) != 0][:6].tolist() == [0, 1] * 3


def test_the_bandwidth_adds_up_to_the_bytes(run_add):
    result = run_add(cores=5)
    edges = np.linspace(0, drawn.span_us(result.run), 77)
    moved = [float(gbps @ np.diff(edges)) * 1000 for gbps in drawn.gm_gbps(result.run, edges)]
    assert moved == pytest.approx([2 * 5 * 8 * 8192, 5 * 8 * 8192])


def titles(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_short_run_is_shown_whole_and_a_long_one_in_part(run_add):
    short, long = run_add(), run_add(cores=48, tiles=60, tile=256, timing_only=True)
    assert short.plot().axes[1].get_xlim() == (0, drawn.span_us(short.run))
    figure = long.plot()
    assert len(long.slices.within(0, V, figure.axes[1].get_xlim())) < 50
    assert sum(title.startswith("Core ") for title in titles(figure)) == 2
    chosen = long.plot(cores=[7], window_us=(2, 3))
    assert chosen.axes[1].get_xlim() == (2, 3) and "Core 7" in titles(chosen)


@pytest.mark.parametrize("view", [{"cores": [1]}, {"cores": []}, {"window_us": (3, 2)}, {"window_us": (1e6, 2e6)}])
def test_a_view_of_nothing_is_refused(by_hand, view):
    with pytest.raises(InputError, match="cannot show"):
        by_hand.plot(**view)


@pytest.mark.filterwarnings("error")
def test_any_label_can_be_drawn(by_hand, tmp_path):
    figure = ascendsim.compare(by_hand, by_hand, labels=("单缓冲", "$x^$")).plot()
    figure.savefig(tmp_path / "comparison.png")
    assert {"单缓冲", "$x^$"} <= set(titles(figure))


def test_roofline_of_a_schedule_worked_by_hand(by_hand):
    point = roofline(by_hand.run, by_hand.figures)
    assert (point["intensity"], point["gops"], point["peak_gops"]) == pytest.approx((1 / 8, 640 / 351, 64), rel=1e-3)


def test_the_tutorial_runs_and_makes_its_kernel_fast(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tutorial.ipynb", 4)
    claims = "assert slow.task_us / 20 > spread.task_us > overlapped.task_us > fast.task_us and fast.bound == 'gm'"
    notebook.cells.append(nbformat.v4.new_code_cell(claims))
    client = nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}})
    client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", str(tmp_path / "kernel")
    client.execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "<img" in outputs[0].data["text/html"] and "task time" in outputs[0].data["text/html"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert any("error: race" in output.get("text", "") for output in outputs)
