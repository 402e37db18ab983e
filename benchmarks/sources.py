"""Time indexing the same pictures from a folder, a ZIP and a bucket, the last also with a delay on every request.

    python benchmarks/sources.py [FOLDER] [--pictures 1000] [--latency 0.1] [--workers N]

Without FOLDER it draws pictures. The bucket is a small S3 server on loopback, in a process of its own, which takes next
to nothing from the cores. It exits with 1 if a target is missed, or if any source gives another index than the folder.
"""

import argparse
import contextlib
import hashlib
import multiprocessing
import os
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import cv2
import numpy as np

import motifind
from motifind.storage import snapshot

NEAR, FAR = 1.3, 2.0  # the targets, as times the folder's: without latency, and with it
PAGE = 1000  # keys in one answer, as S3 gives


class S3(BaseHTTPRequestHandler):
    """Lists and serves a folder as any bucket. That named "far" answers late."""

    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    folder, latency = Path(), 0.0

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        bucket, _, key = url.path[1:].partition("/")
        time.sleep(self.latency * (bucket == "far"))
        if key:
            start, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            content = (self.folder / Path(key).name).read_bytes()[start : last + 1]
        else:
            content = self.listing(int(parse_qs(url.query).get("continuation-token", ["0"])[0]))
        self.send_response(206 if key else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def listing(self, start: int) -> bytes:
        files = sorted(self.folder.iterdir())
        facts = ((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files[start : start + PAGE])
        keys = "".join("<Contents><Key>{}</Key><Size>{}</Size><ETag>{}</ETag></Contents>".format(*f) for f in facts)
        more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{start + PAGE}</NextContinuationToken>"
        return f"<ListBucketResult>{more * (start + PAGE < len(files))}{keys}</ListBucketResult>".encode()

    def log_message(self, *_: object) -> None:
        pass


def serve(folder: Path, latency: float, ports: "multiprocessing.Queue[int]") -> None:
    S3.folder, S3.latency, ThreadingHTTPServer.request_queue_size = folder, latency, 64
    with ThreadingHTTPServer(("127.0.0.1", 0), S3) as server:
        ports.put(server.server_port)
        server.serve_forever()


@contextlib.contextmanager
def bucket_of(folder: Path, latency: float) -> Iterator[None]:
    """While it lasts, s3:// leads to the folder, and boto looks for no credentials."""
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=serve, args=(folder, latency, ports := context.Queue()), daemon=True)
    process.start()
    os.environ.update(dict.fromkeys(["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"], f"http://127.0.0.1:{ports.get()}"))
    os.environ.update(dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "benchmark"))
    os.environ.update(dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull))
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", no_proxy="127.0.0.1")
    try:
        yield
    finally:
        process.terminate()


def fill(folder: Path, given: Path | None, count: int) -> None:
    """With copies of the given JPEG files, over again if they are too few; or with drawn pictures of 640 x 480."""
    folder.mkdir()
    files = sorted(given.rglob("*.jpg")) if given else []
    for n in range(count):
        if files:
            (folder / f"{n:06}.jpg").write_bytes(files[n % len(files)].read_bytes())
        else:
            blobs = np.random.default_rng(n).integers(0, 256, (48, 64, 3), np.uint8)
            cv2.imwrite(str(folder / f"{n:06}.jpg"), cv2.resize(blobs, (640, 480), interpolation=cv2.INTER_CUBIC))


def indexed(source: str | Path, index: Path, workers: int | None) -> tuple[float, float, str]:
    """The seconds on the clock and of the processor, and a digest of all that was extracted."""
    clock, processor = time.perf_counter(), time.process_time()
    if skipped := motifind.Index(index, workers=workers).add(source).skipped:
        sys.exit(f"{skipped[0].path}: {skipped[0].reason}")
    seconds = time.perf_counter() - clock, time.process_time() - processor
    state, digest = snapshot.load(index), hashlib.sha256()
    for number in range(len(state)):
        digest.update(b"".join(column.tobytes() for column in state.columns(number).values()))
    return *seconds, digest.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--pictures", type=int, default=1000)
    parser.add_argument("--latency", type=float, default=0.1)
    parser.add_argument("--workers", type=int)
    options, missed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as temporary:
        fill(folder := (scratch := Path(temporary)) / "pictures", options.folder, options.pictures)
        with zipfile.ZipFile(scratch / "pictures.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(folder.iterdir()):
                archive.write(file, file.name)
        motifind.Index(scratch / "kernels").add(sorted(folder.iterdir())[:30])
        cases = {"folder": (folder, 1), "ZIP": (scratch / "pictures.zip", NEAR), "bucket": ("s3://near", NEAR)}
        cases[f"bucket, {1000 * options.latency:g} ms"] = "s3://far", FAR
        print(f"{'Source':16}{'Seconds':>8}{'Processor':>10}{'Ratio':>7}{'Target':>7}  Same index")
        with bucket_of(folder, options.latency):
            for number, (name, (source, target)) in enumerate(cases.items()):
                clock, processor, digest = indexed(source, scratch / f"index-{number}", options.workers)
                if not number:
                    base, right = clock, digest
                missed |= clock > target * base or digest != right
                print(f"{name:16}{clock:8.1f}{processor:10.1f}{clock / base:7.2f}{target:7.1f}  {digest == right}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
