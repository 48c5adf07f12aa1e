"""Calls that compile, so that a source which has them on a path not taken still runs, but are refused when reached."""

_REASONS = {
    "needs a cube core, which is not modelled": "Mmad MmadWithSparse LoadData LoadDataWithTranspose LoadDataWithSparse "
    "LoadDataUnzip LoadUnzipIndex LoadImageToLocal Fixpipe InitConstValue SetFmatrix SetLoadDataBoundary "
    "SetLoadDataRepeat SetLoadDataPaddingValue SetFixPipeConfig SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetHF32Mode "
    "SetHF32TransMode SetMMLayoutTransform SetMMRowMajor SetMMColumnMajor SetAippFunctions",
    "is an instruction of other Ascend chips, and the 910B lacks it": "Neg Subs Divs Ands Ors Prelu Mull AbsSub ExpSub "
    "MulsCast Truncate Interleave DeInterleave Scatter VectorPadding RpSort16 MrgSort4 ProposalConcat ProposalExtract",
    "is not modelled": "SoftmaxFlash GroupNorm BatchNorm "
    "BilinearInterpolation SetCtrlSpr GetCtrlSpr GetProgramCounter CheckLocalMemoryIA "
    "SetStoreAtomicConfig GetStoreAtomicConfig get_para_base",
}
# By name, the rest of the sentence that refuses it.
UNMODELLED = {name: reason for reason, names in _REASONS.items() for name in names.split()}
