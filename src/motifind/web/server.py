"""`motifind.Server`."""

import contextlib
import functools
import hashlib
import os
import secrets
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import platformdirs
import uvicorn

import motifind
from motifind.features.selection import DEFAULT, Features, Wanted
from motifind.media import addresses
from motifind.media.sources import source_of
from motifind.web import tasks
from motifind.web.app import application
from motifind.web.guard import is_loopback
from motifind.web.workspace import Workspace

PathLike = str | os.PathLike[str]

PORT = 8737  # the same each time, so that bookmarks last
POLL = 0.2  # seconds


class Server:
    """The browser app. It runs, in threads of its own, from entering its `with` block to leaving it.

    Args:
        paths: files, folders, archives and addresses, which are indexed in the background.
        index: the index's folder. By default a lasting one for these paths, in the user's data folder.
        features: as for `motifind.Index`. Other features get another lasting folder.
        host: the address to listen on. With any but loopback, `url` holds a token that every request needs.
        port: by default 8737, or a free one if that is taken. 0 picks a free one.
        token: ask for a token on loopback too.
        workers: threads for each job, by default one for each core.
    """

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike] = (),
        *,
        index: PathLike | None = None,
        features: Wanted | None = None,
        host: str = "127.0.0.1",
        port: int | None = None,
        token: bool = False,
        workers: int | None = None,
    ) -> None:
        named = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._paths = sorted({str(source_of(path)) for path in named}, key=Path)
        if not self._paths and index is None:
            raise motifind.UsageError("Give a folder of pictures, or an index with --index DIR.")
        chosen = Features.of(features)
        folder = _lasting_folder(self._paths, chosen) if index is None else index
        self._index = motifind.Index(folder, features=None if features is None else chosen.extractors, workers=workers)
        self._host, self._port = host, port
        self._exit = contextlib.ExitStack()
        self.index = self._index.path
        self.token = secrets.token_urlsafe(24) if token or not is_loopback(host) else None
        self.url = ""
        """The address to open, once it runs."""

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            listener = stack.enter_context(_listening(self._host, self._port))
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="motifind-")))
            workspace = Workspace(stack.enter_context(self._index), self._paths, scratch)
            stack.callback(workspace.jobs.close)
            _open(workspace)
            app = application(workspace, self.token)
            config = uvicorn.Config(
                app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=5
            )
            server = uvicorn.Server(config)
            self._thread = threading.Thread(target=server.run, args=([listener],), name="motifind-server")
            for thread in (threading.Thread(target=workspace.warm_up, name="motifind-warm-up"), self._thread):
                thread.start()
                stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            host = socket.gethostname() if self._host in ("", "0.0.0.0", "::") else self._host
            query = f"?token={self.token}" if self.token else ""
            self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/{query}"
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def open_browser(self) -> None:
        """Show the app in the user's browser."""
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def wait(self) -> None:
        """Block until the process is interrupted."""
        while self._thread.is_alive():
            time.sleep(POLL)


def _lasting_folder(paths: Sequence[str], features: Features) -> Path:
    words = [*paths, *([] if features == DEFAULT else features.spelling)]
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, words))).hexdigest()[:10]
    name = "remote" if addresses.is_remote(paths[0]) else Path(paths[0]).name[:40]
    return platformdirs.user_data_path("motifind", appauthor=False) / "indexes" / f"{name}-{digest}"


def _listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return _listening(host, 0)
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise motifind.OutputError(f"Cannot listen on {host}:{port} ({cause}); choose another port or host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _may_exist(path: str) -> bool:
    """Whether it is on the disk, or is an address that only indexing can look into."""
    return os.path.exists(path) or not isinstance(source_of(path), Path)  # noqa: PTH110


def _open(workspace: Workspace) -> None:
    """See that there is an index to show, even an empty one, and start indexing the paths."""
    if not workspace.paths:
        workspace.review()
    elif any(map(_may_exist, workspace.paths)):
        workspace.index.create()
        workspace.review()
        workspace.jobs.start("update", functools.partial(tasks.update, workspace, workspace.paths))
    else:
        try:
            workspace.review()  # an index outlives an unmounted folder
        except motifind.StorageError:
            raise motifind.InputError(f"There is no {workspace.paths[0]}; check the path.") from None
