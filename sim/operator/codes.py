"""The numbers by which operator projects name element types, formats and template settings."""

import numpy as np

from ascendsim.models import dtypes
from ascendsim.models.dtypes import DType
from ascendsim.models.errors import InputError, NotModelledError, suggest

# Name: code, bits (0 when it has no fixed size), numpy name.
_DTYPES = {
    "FLOAT": (0, 32, "float32"),
    "FLOAT16": (1, 16, "float16"),
    "INT8": (2, 8, "int8"),
    "INT32": (3, 32, "int32"),
    "UINT8": (4, 8, "uint8"),
    "INT16": (6, 16, "int16"),
    "UINT16": (7, 16, "uint16"),
    "UINT32": (8, 32, "uint32"),
    "INT64": (9, 64, "int64"),
    "UINT64": (10, 64, "uint64"),
    "DOUBLE": (11, 64, "float64"),
    "BOOL": (12, 8, "bool"),
    "STRING": (13, 0, ""),
    "DUAL_SUB_INT8": (14, 8, ""),
    "DUAL_SUB_UINT8": (15, 8, ""),
    "COMPLEX64": (16, 64, "complex64"),
    "COMPLEX128": (17, 128, ""),
    "QINT8": (18, 8, ""),
    "QINT16": (19, 16, ""),
    "QINT32": (20, 32, ""),
    "QUINT8": (21, 8, ""),
    "QUINT16": (22, 16, ""),
    "RESOURCE": (23, 64, ""),
    "STRING_REF": (24, 0, ""),
    "DUAL": (25, 40, ""),
    "VARIANT": (26, 64, ""),
    "BF16": (27, 16, "bfloat16"),
    "UNDEFINED": (28, 0, ""),
    "INT4": (29, 4, ""),
    "UINT1": (30, 1, ""),
    "INT2": (31, 2, ""),
    "UINT2": (32, 2, ""),
    "COMPLEX32": (33, 32, ""),
    "HIFLOAT8": (34, 8, ""),
    "FLOAT8_E5M2": (35, 8, ""),
    "FLOAT8_E4M3FN": (36, 8, ""),
    "FLOAT8_E8M0": (37, 8, ""),
    "FLOAT6_E3M2": (38, 6, ""),
    "FLOAT6_E2M3": (39, 6, ""),
    "FLOAT4_E2M1": (40, 4, ""),
    "FLOAT4_E1M2": (41, 4, ""),
    "MAX": (42, 0, ""),
}
_BY_CODE = {code: (name, numpy_name) for name, (code, _, numpy_name) in _DTYPES.items()}

_FORMATS = {
    "NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "NC1HWC0_C04": 12, "FRACTAL_Z_C04": 13, "CHWN": 14,
    "HWCN": 16, "C1HWNCoC0": 25, "MD": 26, "NDHWC": 27, "FRACTAL_ZZ": 28, "FRACTAL_NZ": 29, "NCDHW": 30, "DHWCN": 31,
    "NDC1HWC0": 32, "FRACTAL_Z_3D": 33, "CN": 34, "NC": 35, "DHWNC": 36, "RESERVED": 40, "ALL": 41, "NULL": 42,
    "NCL": 47, "FRACTAL_NZ_C0_16": 50, "FRACTAL_NZ_C0_32": 51, "FRACTAL_NZ_C0_2": 52, "FRACTAL_NZ_C0_4": 53,
    "FRACTAL_NZ_C0_8": 54,
}  # fmt: skip
ND = _FORMATS["ND"]

TEMPLATE_SETTINGS = {
    "UI_RANGE": 0, "UI_LIST": 1, "UI_MIX": 2, "1_BW": 1, "2_BW": 2, "4_BW": 4, "8_BW": 8, "AIV_ONLY": 0, "AIC_ONLY": 1,
    "MIX_AIV_1_0": 4, "MIX_AIC_1_0": 5, "MIX_AIC_1_1": 6, "MIX_AIC_1_2": 7, "AICORE": 8,
}  # fmt: skip


def dtype_code(dtype: DType) -> int:
    for code, (_, name) in _BY_CODE.items():
        if name == dtype.name:
            return code
    raise NotModelledError(f"operators have no element type for {dtype}")


def dtype_name(code: int) -> str:
    """The numpy name where there is one, and else the vendor's."""
    name, numpy_name = _BY_CODE.get(code, (str(code), ""))
    return numpy_name or name.lower()


def numpy_dtype(code: int) -> DType:
    if not _BY_CODE[code][1]:
        raise NotModelledError(f"tensors of {dtype_name(code)} are not modelled")
    return np.dtype(dtypes.as_dtype(dtype_name(code)))


def format_code(name: str) -> int:
    for known, code in _FORMATS.items():
        if known.lower() == name.lower():
            return code
    raise InputError(f"unknown format '{name}'; {suggest(name, _FORMATS)}")


def cpp_type(code: int) -> str:
    name = dtype_name(code)
    return dtypes.CPP_NAMES.get(name, name)


def tensor_macros(name: str, dtype: int, layout: int) -> dict[str, object]:
    """What the vendor's build defines for one input or output."""
    return {f"DTYPE_{name}": cpp_type(dtype), f"ORIG_DTYPE_{name}": dtype, f"FORMAT_{name}": layout}


def host_header() -> str:
    return host_lists() + _macros("C_")


def host_lists() -> str:
    """The lists from which ge.h makes its enumerations."""
    sizes = {
        name: -1 if not bits else bits // 8 if bits % 8 == 0 else 1000 + bits for name, (_, bits, _) in _DTYPES.items()
    }
    rows = " ".join(f"X(DT_{name}, {code}, {sizes[name]})" for name, (code, _, _) in _DTYPES.items())
    formats = " ".join(f"X(FORMAT_{name}, {code})" for name, code in _FORMATS.items())
    return f"#define ASCENDSIM_DTYPES(X) {rows}\n#define ASCENDSIM_FORMATS(X) {formats}\n{_macros('C_')}"


def kernel_header() -> str:
    """Kernels test these names in `#if`, so there they are macros."""
    return _macros("", "C_")


def _macros(*prefixes: str) -> str:
    codes = {f"DT_{name}": row[0] for name, row in _DTYPES.items()} | {f"FORMAT_{k}": v for k, v in _FORMATS.items()}
    values = {prefix + name: code for prefix in prefixes for name, code in codes.items()}
    values |= {f"ASCENDC_TPL_{name}": code for name, code in TEMPLATE_SETTINGS.items()}
    return "".join(f"#undef {name}\n#define {name} {code}\n" for name, code in values.items())
