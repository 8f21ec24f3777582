"""A setting of the C library's allocator. It holds for the whole process, so only a command may make it."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE = 16 << 20  # a grid is scored in blocks under this size


def reuse_freed_blocks() -> None:
    """Left to itself, glibc hands many back to the system, which has to clear new ones for the next batch."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE)
