"""When a file last changed in any way. Unlike its time of modification, programs do not set this back."""

import os
import sys
from pathlib import Path

if sys.platform == "win32":
    import _winapi
    import ctypes

    _SHARE_ALL, _BACKUP_SEMANTICS, _BASIC_INFO = 7, 0x02000000, 0

    def change_time(path: Path, status: os.stat_result) -> int:
        """Windows keeps it too, but Python gives the time of creation in its place."""
        handle = _winapi.CreateFile(str(path), 0, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, _BACKUP_SEMANTICS, 0)
        try:
            info = (ctypes.c_int64 * 5)()  # created, read, written, changed, and the attributes
            ctypes.windll.kernel32.GetFileInformationByHandleEx(
                ctypes.c_void_p(handle), _BASIC_INFO, info, ctypes.sizeof(info)
            )
            return int(info[3])
        finally:
            _winapi.CloseHandle(handle)

else:

    def change_time(path: Path, status: os.stat_result) -> int:
        """It is part of the status."""
        return status.st_ctime_ns
