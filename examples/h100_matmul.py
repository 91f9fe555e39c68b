"""What an H100 makes of a matrix product, from NumPy, through ctypes. It needs no GPU.

python3 h100_matmul.py "$(pkg-config --variable=libdir tiletwin)/libtiletwin.so.0"
"""

import ctypes
import sys
from ctypes import c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

TYPES = {"float32": 0, "float64": 1, "float16": 2, "int8": 5, "uint8": 6, "int32": 7}
ROW_MAJOR, COLUMN_MAJOR = 0, 1


class Matrix(ctypes.Structure):
    """struct tt_matrix"""

    _fields_ = (
        ("data", c_void_p),
        ("type", c_int32),
        ("layout", c_int32),
        ("rows", c_int64),
        ("columns", c_int64),
        ("ld", c_int64),
        ("batch_stride", c_int64),
    )


class Call(ctypes.Structure):
    """struct tt_call"""

    _fields_ = (
        ("size", c_size_t),
        ("a", Matrix),
        ("b", Matrix),
        ("c", Matrix),
        ("d", Matrix),
        ("bias", Matrix),
        ("alpha", c_double),
        ("beta", c_double),
        ("threshold", c_double),
        ("batch", c_int64),
        ("output", c_int32),
        ("device", c_int32),
        ("stream", c_void_p),
        ("policy", c_char_p),
        ("split", c_int32),
        ("slices", c_int32),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
        ("scale_a", Matrix),
        ("scale_b", Matrix),
        ("scaling", c_int32),
        ("fast_accumulation", c_int32),
    )


def view(array: NDArray[Any]) -> Matrix:
    """A view of a two-dimensional array that has no gaps. The array must outlive it."""
    if not (array.flags.c_contiguous or array.flags.f_contiguous):
        raise ValueError("the array has gaps: copy it first")
    layout = ROW_MAJOR if array.flags.c_contiguous else COLUMN_MAJOR
    rows, columns = array.shape
    return Matrix(array.ctypes.data, TYPES[array.dtype.name], layout, rows, columns)


def matmul(library: ctypes.CDLL, a: NDArray[Any], b: NDArray[Any], out: str) -> NDArray[Any]:
    """a @ b on the twin, as an array of type `out`."""
    d: NDArray[Any] = np.empty((a.shape[0], b.shape[1]), out)
    call = Call(size=ctypes.sizeof(Call), a=view(a), b=view(b), d=view(d), alpha=1)
    if library.tt_gemm(ctypes.byref(call)) != 0:
        library.tt_message.restype = c_char_p
        raise ValueError(library.tt_message().decode())
    return d


def main() -> None:
    library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libtiletwin.so.0")
    random = np.random.default_rng(0)
    a = random.uniform(-1, 1, (64, 256)).astype("float16")
    b = random.uniform(-1, 1, (48, 256)).astype("float16").T
    d = matmul(library, a, b, "float32")
    exact = a.astype("float64") @ b.astype("float64")
    np.testing.assert_allclose(d, exact, rtol=0, atol=1e-4)
    print(f"The tensor cores are at most {np.abs(d - exact).max():.1e} from the exact product.")


if __name__ == "__main__":
    main()
