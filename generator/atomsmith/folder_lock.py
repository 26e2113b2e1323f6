"""Lets one run of the generator at a time write to a folder.

The operating system holds the lock, so a run that is killed does not keep it.
"""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

LOCK = ".atomsmith-lock"

if sys.platform == "win32":

    @contextlib.contextmanager
    def locked(folder: Path) -> Iterator[None]:
        """The lock is the file's existence. Windows deletes a temporary file when its process ends."""
        refusals = 0
        while True:
            try:
                descriptor = os.open(folder / LOCK, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
                break
            except FileExistsError:
                refusals = 0
            except PermissionError:  # Also the answer for a moment while the file is being deleted.
                refusals += 1
                if refusals == 20:
                    raise
            time.sleep(0.05)
        try:
            yield
        finally:
            os.close(descriptor)

else:
    import fcntl

    @contextlib.contextmanager
    def locked(folder: Path) -> Iterator[None]:
        path = folder / LOCK
        while True:
            with os.fdopen(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_NOFOLLOW, 0o666), "wb") as file:
                with contextlib.suppress(OSError):  # Some clusters' file systems have no locks.
                    fcntl.flock(file, fcntl.LOCK_EX)
                if _is_at(file.fileno(), path):  # If not, the run that held it has removed it.
                    try:
                        yield
                    finally:
                        path.unlink(missing_ok=True)
                    return

    def _is_at(descriptor: int, path: Path) -> bool:
        try:
            return os.path.samestat(os.fstat(descriptor), path.stat())
        except FileNotFoundError:
            return False
