"""Normalization along rows, its gradients, and Welford's running mean and variance."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import REPEAT_BYTES, align_up
from ascendsim.models.isa.library.reductions import ReducePattern
from ascendsim.models.isa.library.routine import Matrix, Need, Passes, Routine, column, routine, row
from ascendsim.models.isa.library.structs import F32, I32, constant
from ascendsim.models.isa.types import U32, Bool, public

# How many rows of floats a routine holds for each row that it has in hand.
_COPIES = {"RmsNorm": 1, "Normalize": 2, "LayerNormGradBeta": 2, "LayerNormGrad": 6}
_STANDARDISING = Passes(1, 5, reductions=2)
_OPTIONAL = {name: f"ascendsim::or_empty({name})" for name in ("gamma", "beta")}


@public
class LayerNormConfig(NamedTuple):
    is_no_beta: Bool = False
    is_no_gamma: Bool = False
    is_only_output: Bool = False
    is_output_rstd: Bool = True


@public
class NormalizeConfig(NamedTuple):
    reduce_pattern: Annotated[int, "ReducePattern"] = ReducePattern.AR
    a_length: I32 = -1
    is_no_beta: Bool = False
    is_no_gamma: Bool = False
    is_only_output: Bool = False


@public
class LayerNormPara(NamedTuple):
    a_length: U32 = 0
    r_length: U32 = 0
    r_length_with_padding: U32 = 0


@public
class NormalizePara(NamedTuple):
    a_length: U32 = 0
    r_length: U32 = 0
    r_length_with_padding: U32 = 0


@public
class LayerNormGradShapeInfo(NamedTuple):
    data_format: Annotated[int, "DataFormat"] = 0


@public
class WelfordUpdateConfig(NamedTuple):
    is_inplace: Bool = False


@public
class WelfordUpdateParam(NamedTuple):
    rn_length: U32 = 1
    ab_length: U32 = 0
    ab_compute_length: U32 = 0
    n_rec: F32 = 0


@public
class WelfordFinalizePara(NamedTuple):
    rn_length: U32 = 0
    ab_length: U32 = 0
    head_count: U32 = 0
    head_count_length: U32 = 0
    tail_count: U32 = 0
    tail_count_length: U32 = 0
    ab_rec: F32 = 0
    r_rec: F32 = 0


constant("LNCFG_NORM", LayerNormConfig)
constant("NLCFG_NORM", NormalizeConfig)
constant("WFUPDATE_DEFAULT_CFG", WelfordUpdateConfig)


def norm_need(name: str, rows: int, columns: int) -> Need:
    row_bytes, statistics = _COPIES.get(name, 3) * align_up(4 * columns), 2 * align_up(4 * rows)
    return Need(rows * row_bytes + statistics, row_bytes + statistics, is_estimate=True)


def welford_need(count: int) -> Need:
    return Need(4 * align_up(4 * count, REPEAT_BYTES), 4 * REPEAT_BYTES, is_estimate=True)


class _Rows:
    """The shape of one call. Padding is computed like the rest of its row, but takes no part in the means."""

    def __init__(self, this: Routine, inputs: dict[str, Any]) -> None:
        self._this, self._inputs = this, inputs
        if "shape" in inputs:
            self.rows, self.columns, self.pitch = inputs["shape"]
        else:
            tiling = inputs["tiling"]
            self.rows, self.pitch = tiling.b_length * tiling.s_length, tiling.h_length
            self.columns = tiling.original_h_length

    def data(self, *names: str) -> list[Matrix]:
        return [Matrix(self._inputs[name], self.rows, self.pitch) for name in names]

    def statistics(self, *names: str) -> list[Matrix]:
        return [column(self._inputs[name], self.rows) for name in names]

    def weights(self, *names: str) -> list[Matrix]:
        return [row(self._inputs[name], self.pitch) for name in names]

    def mean(self, x: Array) -> Any:
        return x[:, : self.columns].mean(axis=1, keepdims=True)

    def moments(self, x: Array) -> tuple[Array, Array]:
        mean = self.mean(x)
        return mean, self.mean((x - mean) ** 2)

    def run(self, meaning: Any, reads: list[Matrix], writes: list[Matrix], passes: Passes) -> None:
        this, src = self._this, reads[0].tensor
        if this.takes(*(one.tensor for one in reads + writes)) and this.has_rows(src, self.columns, self.pitch):
            need = norm_need(this.call.name, self.rows, self.pitch)
            spoils = reads[:1] if self._inputs.get("is_reuse_source") and src.dtype.itemsize == 4 else []
            this.run(meaning, reads, writes, passes.over(src.dtype, self.pitch, self.rows), need, spoils=spoils)


def _weights_in_use(config: LayerNormConfig | NormalizeConfig) -> list[str]:
    return ["gamma"] * (not config.is_no_gamma) + ["beta"] * (not config.is_no_beta)


def _weighted(x: Array, names: list[str], weights: tuple[Array, ...]) -> Any:
    given = dict(zip(names, weights, strict=True))
    return x * given.get("gamma", 1) + given.get("beta", 0)


@routine(
    "RmsNorm",
    "<T, bool isBasicBlock=false>(Local<T> dst, Local<T> src, Local<T> gamma, tmp?, T epsilon, RmsNormTiling tiling)",
)
def _rms_norm(this: Routine, epsilon: float, **inputs: Any) -> None:
    rows = _Rows(this, inputs)
    rows.run(
        lambda x, gamma: x / np.sqrt(rows.mean(x * x) + epsilon) * gamma,
        rows.data("src") + rows.weights("gamma"),
        rows.data("dst"),
        Passes(0, 3, reductions=1),
    )


@routine(
    "LayerNorm",
    "<T, bool isReuseSource=false>(Local<T> dst, Local<T> mean, Local<T> variance, Local<T> src, Local<T> gamma, "
    "Local<T> beta, tmp?, T epsilon, LayerNormTiling tiling)",
)
@routine(
    "DeepNorm",
    "<T, bool isReuseSource=false, bool isBasicBlock=false>(Local<T> dst, Local<T> mean, Local<T> variance, "
    "Local<T> src, Local<T> residual, Local<T> beta, Local<T> gamma, tmp?, T alpha, T epsilon, DeepNormTiling tiling)",
)
def _layer_norm(this: Routine, epsilon: float, alpha: float | None = None, **inputs: Any) -> None:
    rows, is_deep = _Rows(this, inputs), alpha is not None

    def meaning(x: Array, gamma: Array, beta: Array, *residual: Array) -> tuple[Array, ...]:
        x = x if alpha is None else alpha * x + residual[0]
        mean, variance = rows.moments(x)
        return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta, mean, variance

    reads = rows.data("src") + rows.weights("gamma", "beta") + rows.data(*["residual"] * is_deep)
    passes = Passes(2, 6, reductions=2) if is_deep else _STANDARDISING
    rows.run(meaning, reads, rows.data("dst") + rows.statistics("mean", "variance"), passes)


@routine(
    "LayerNorm",
    "<U, T, bool isReuseSource=false, LayerNormConfig config={}>(Local<T> dst, Local<float> mean, Local<float> rstd, "
    "Local<T> src, Local<U> gamma, Local<U> beta, float epsilon, tmp?, LayerNormPara shape, "
    "LayerNormSeparateTiling tiling)",
    **_OPTIONAL,
)
def _layer_norm_with_rstd(this: Routine, epsilon: float, config: LayerNormConfig, **inputs: Any) -> None:
    rows, names = _Rows(this, inputs), _weights_in_use(config)

    def meaning(x: Array, *weights: Array) -> tuple[Array, ...]:
        mean, variance = rows.moments(x)
        rstd = 1 / np.sqrt(variance + epsilon)
        return _weighted((x - mean) * rstd, names, weights), mean, rstd if config.is_output_rstd else variance

    writes = rows.data("dst") + rows.statistics("mean", "rstd") * (not config.is_only_output)
    rows.run(meaning, rows.data("src") + rows.weights(*names), writes, _STANDARDISING)


@routine(
    "Normalize",
    "<U, T, bool isReuseSource=false, NormalizeConfig config={}>(Local<T> dst, Local<float> rstd, Local<float> mean, "
    "Local<float> variance, Local<T> src, Local<U> gamma, Local<U> beta, tmp?, float epsilon, NormalizePara shape)",
    **_OPTIONAL,
)
def _normalize(this: Routine, epsilon: float, config: NormalizeConfig, **inputs: Any) -> None:
    rows, names = _Rows(this, inputs), _weights_in_use(config)

    def meaning(x: Array, mean: Array, variance: Array, *weights: Array) -> tuple[Array, ...]:
        rstd = 1 / np.sqrt(variance + epsilon)
        return _weighted((x - mean) * rstd, names, weights), rstd

    reads = rows.data("src") + rows.statistics("mean", "variance") + rows.weights(*names)
    rows.run(meaning, reads, rows.data("dst") + rows.statistics("rstd"), Passes(2, 4))


@routine(
    "LayerNormGrad",
    "<T, bool isReuseSource=false>(Local<T> dst, Local<T> normalized, Local<T> grad, Local<T> src, Local<T> variance, "
    "Local<T> mean, Local<T> gamma, tmp?, T epsilon, LayerNormGradTiling tiling, LayerNormGradShapeInfo layout={})",
)
def _layer_norm_grad(this: Routine, epsilon: float, **inputs: Any) -> None:
    rows = _Rows(this, inputs)

    def meaning(x: Array, grad: Array, variance: Array, mean: Array, gamma: Array) -> tuple[Array, ...]:
        rstd, scaled = 1 / np.sqrt(variance + epsilon), grad * gamma
        unit = (x - mean) * rstd
        slope = rows.mean(scaled * unit)
        return (scaled - rows.mean(scaled) - (unit - rows.mean(unit)) * slope) * rstd, unit

    reads = rows.data("src", "grad") + rows.statistics("variance", "mean") + rows.weights("gamma")
    rows.run(meaning, reads, rows.data("dst", "normalized"), Passes(8, 12, 2, 1, reductions=3))


@routine(
    "LayerNormGradBeta",
    "<T, bool isReuseSource=false>(Local<T> gammaGrad, Local<T> betaGrad, Local<T> normalized, Local<T> grad, tmp?, "
    "LayerNormGradBetaTiling tiling)",
)
def _layer_norm_grad_beta(this: Routine, **inputs: Any) -> None:
    rows = _Rows(this, inputs)
    rows.run(
        lambda unit, grad: ((unit * grad).sum(axis=0), grad.sum(axis=0)),
        rows.data("normalized", "grad"),
        rows.weights("gamma_grad", "beta_grad"),
        Passes(0, 3),
    )


@routine(
    "WelfordUpdate",
    "<T, U, bool isReuseSource=false, WelfordUpdateConfig config={}>(Local<U> mean, Local<U> squares, "
    "Local<U> inMean, Local<U> inSquares, Local<T> src, tmp?, WelfordUpdateParam params)",
)
def _welford_update(this: Routine, params: WelfordUpdateParam, config: WelfordUpdateConfig, **inputs: Any) -> None:
    """`squares` is the running sum of squared deviations. In place, elements past the computed ones are passed on."""
    count, src = params.ab_compute_length, inputs["src"]
    kept = max(params.ab_length, count) if config.is_inplace else count

    def meaning(x: Array, mean: Array, squares: Array) -> tuple[Array, ...]:
        step = x - mean[:, :count]
        mean[:, :count] += step * params.n_rec
        squares[:, :count] += step * (x - mean[:, :count])
        return mean, squares

    if this.takes(src) and this.call.check_dtype(inputs["mean"].dtype, "float32"):
        reads = [row(src, count), row(inputs["in_mean"], kept), row(inputs["in_squares"], kept)]
        writes = [row(inputs["mean"], kept), row(inputs["squares"], kept)]
        this.run(meaning, reads, writes, Passes(1, 5).over(src.dtype, count), welford_need(count))


@routine(
    "WelfordFinalize",
    "<bool isReuseSource=false>(Local<float> mean, Local<float> variance, Local<float> inMean, "
    "Local<float> inSquares, Local<int32_t> counts?, tmp?, WelfordFinalizePara params)",
)
def _welford_finalize(this: Routine, params: WelfordFinalizePara, **inputs: Any) -> None:
    """Merges the lanes of WelfordUpdate, each weighted by how many values it has seen."""
    count, has_tail = params.ab_length, params.tail_count and params.tail_count_length

    def meaning(means: Array, squares: Array, *given: Array) -> tuple[Array, ...]:
        in_head = np.arange(count) < params.head_count_length
        seen = np.where(in_head, params.head_count, params.tail_count) if has_tail else params.rn_length
        seen = given[0] if given else seen
        mean = (seen * means).sum() * params.r_rec if given or has_tail else means.sum() * params.ab_rec
        return mean, (squares + seen * (means - mean) ** 2).sum() * params.r_rec

    reads = [row(inputs[name], count) for name in ("in_mean", "in_squares", "counts") if name in inputs]
    work = Passes(5, 5, reductions=2).over(reads[0].tensor.dtype, count)
    this.run(meaning, reads, [row(inputs["mean"], 1), row(inputs["variance"], 1)], work, welford_need(count))
