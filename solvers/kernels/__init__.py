"""Numba kernels. Each compiles on first use and is cached on disk.

None allocates, so all are compiled without reference counting, which would otherwise cost more
than the arithmetic on short rows.

Numba notices edits only to the file that defines a kernel. After editing one that another file
calls, delete `__pycache__` here.
"""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

# Sums may be reordered, which vectorises them; NaN and infinity keep their meaning.
fast = njit(**_OPTIONS, fastmath={"reassoc", "contract", "nsz"})
strict = njit(**_OPTIONS, fastmath=False)
# For short sparse loops, which a call or a vectorised sum would only slow down.
inline = njit(**_OPTIONS, fastmath={"contract"}, forceinline=True)
