"""Numba kernels. Each compiles on first use and is cached on disk."""

from numba import njit

# Sums may be reordered, which vectorises them; NaN and infinity keep their meaning.
fast = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
strict = njit(cache=True, nogil=True, error_model="numpy")
