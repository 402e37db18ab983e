"""A file on a server: on the web, in a bucket, or wherever fsspec reaches. Libraries are imported on first use."""

import functools
import io
import secrets
from typing import IO, BinaryIO

from motifind.errors import InputError
from motifind.media import addresses, downloads
from motifind.media.addressed import Addressed, Sizing, Status

MAX_BYTES = 64_000_000_000  # of one download, which goes to the temporary folder


class Remote(Addressed):
    """Its status is that of the listing that it came from, or else of the first time that it is asked for."""

    def __init__(self, address: str, status: Status | None = None) -> None:
        self.address = address
        if status:
            self._facts = _distinct(status), True

    @functools.cached_property
    def _facts(self) -> tuple[Status, bool]:
        """With whether its server sends parts."""
        if addresses.is_web(self.address):
            from motifind.media import http

            status, sends_parts = http.status(self.address)
            return _distinct(status), sends_parts
        from motifind.media import buckets

        return _distinct(buckets.status(self.address)), True

    def status(self) -> Status:
        return self._facts[0]

    def open(self, mode: str = "rb") -> BinaryIO:
        if self.status().size > MAX_BYTES:
            raise InputError(f"It has more than the limit of {MAX_BYTES:,} bytes; copy it to a disk.")
        return downloads.downloaded((self.address, self.status()), self._copy)

    def fetch(self, sizing: Sizing) -> None:
        self.open().close()

    def read_at(self, offset: int, count: int) -> bytes:
        """Some of its bytes. The rest are not downloaded, unless its server sends only whole files."""
        if not self._facts[1]:
            with self.open() as file:
                file.seek(offset)
                return file.read(count)
        self._copy(sink := io.BytesIO(), range(offset, offset + count))
        return sink.getvalue()

    def _copy(self, sink: IO[bytes], span: range | None = None) -> None:
        if addresses.is_web(self.address):
            from motifind.media import http

            http.copy(self.address, sink, len(span) if span else MAX_BYTES, span=span)
        else:
            from motifind.media import buckets

            buckets.copy(self.address, sink, span or range(self.status().size))


def _distinct(status: Status) -> Status:
    """Where a server gives no version, no two stamps are equal, and so the content is compared."""
    return status._replace(stamp=status.stamp + secrets.token_hex(8)) if status.stamp.endswith(":") else status
