"""A zip of plain arrays, read without pickle and without trusting the sizes that it claims."""

import errno
import math
import zipfile
import zlib
from collections.abc import Collection, Mapping
from typing import IO

import numpy as np

from ..core.errors import InputError
from ..core.files import PathLike, atomic_write
from ..core.matrices import Array

MAX_UNPACKED_BYTES = 4 << 30
_INCOMPRESSIBLE = ".bundle"  # an encoder's weights
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
    RuntimeError,
    SyntaxError,
)


def write_arrays(path: PathLike, arrays: Mapping[str, Array], *, compress: bool = False) -> None:
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")  # a fixed date, so that equal contents give equal files
            entry.compress_type = zipfile.ZIP_STORED if name.endswith(_INCOMPRESSIBLE) else method
            with archive.open(entry, "w", force_zip64=True) as member:
                _write_member(member, np.asarray(array, order="C"))


def _write_member(member: IO[bytes], array: Array) -> None:
    """As ``np.save``, which would copy a grid's weights on their way into a zip."""
    np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(array))
    member.write(array.reshape(-1).view(np.uint8).data)


def read_arrays(path: PathLike, kind: str, *, skip: Collection[str] = ()) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
            entries = {entry.filename.removesuffix(".npy"): entry for entry in archive.infolist()}
            return {name: _read_member(archive, entry) for name, entry in entries.items() if name not in skip}
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (*_DAMAGE, OSError) as error:
        if getattr(error, "errno", None) not in (None, errno.EINVAL):  # EINVAL: a seek to a damaged offset
            raise
        raise InputError(f"{path}: not a tsvm-harness {kind}, or a truncated or damaged one") from None


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Array:
    with archive.open(entry) as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError("unknown array format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize != entry.file_size - member.tell():
            raise ValueError("the header misstates the size")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
