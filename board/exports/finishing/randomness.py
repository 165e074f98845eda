"""Makes qpdf take its keys, salts and initialisation vectors from the kernel, at each use.

By itself, qpdf opens /dev/urandom once and reads it through a buffer. A confined child cannot open
the file, and every child would inherit the fork server's buffer, and so choose the same key.
qpdf lets a program set another source, but pikepdf does not offer that, so ctypes does it.
"""

import ctypes
import os
from functools import cache

import pikepdf

_SET_PROVIDER = "_ZN5QUtil21setRandomDataProviderEP18RandomDataProvider"
_Method = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)


def _provide(_provider: int, address: int, size: int) -> None:
    try:
        ctypes.memmove(address, os.urandom(size), size)
    except BaseException:  # ctypes would drop it, and qpdf would go on with a key of zeros.
        os.abort()


@cache  # It keeps alive the object that qpdf points to.
def load() -> object:
    # A C++ object starts with the address of its methods: two destructors, then provideRandomData.
    provider = ctypes.pointer((_Method * 3)(_Method(), _Method(), _Method(_provide)))
    ctypes.CDLL(pikepdf._core.__file__)[_SET_PROVIDER](ctypes.byref(provider))
    return provider
