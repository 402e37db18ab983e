"""Real servers on loopback: one for files and the IIIF Image API, and one for S3."""

import collections
import hashlib
import io
import json
import re
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


class Site(ThreadingHTTPServer):
    """Serves `files` by path and `pictures` by the Image API, after whatever `script` holds for a path."""

    daemon_threads = True

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.files, self.pictures, self.infos = {}, {}, {}
        self.script = collections.defaultdict(list)
        """Answers that come first: a status with headers, or "cut" for half of the body."""
        self.asked, self.sends_parts, self.latency = [], True, 0
        self.busy, self.busiest = set(), 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        """Without looking up its own name."""
        socketserver.TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client may hang up."""

    def paths(self):
        return [path for path, _ in self.asked]

    def publish(self, path, document):
        self.files[path] = json.dumps(document).encode()
        return self.url + path

    def image(self, name, pixels, level=1):
        """The body of an annotation in Presentation 3."""
        self.pictures[name], (height, width) = Image.fromarray(pixels), pixels.shape[:2]
        service = {"id": f"{self.url}/iiif/{name}", "type": "ImageService3", "profile": f"level{level}"}
        self.infos[name] = service | {"width": width, "height": height}
        url = f"{service['id']}/full/max/0/default.jpg"
        return {"id": url, "type": "Image", "width": width, "height": height, "service": [service]}

    def content(self, path):
        if not (found := re.fullmatch(r"/iiif/(\w+)/(?:info.json|full/(max|\d+),?\d*/0/default.jpg)", path)):
            return self.files.get(path)
        picture, info = self.pictures.get(found[1]), self.infos.get(found[1])
        if not picture or not found[2]:
            return picture and json.dumps(info).encode()
        width = picture.width if found[2] == "max" else int(found[2])
        listed = [picture.width, *(size["width"] for size in info.get("sizes", ()))]
        if width > info.get("maxWidth", picture.width) or (info["profile"] == "level0" and width not in listed):
            return None
        picture.resize((width, round(picture.height * width / picture.width))).save(out := io.BytesIO(), "JPEG")
        return out.getvalue()


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def do_GET(self):
        site, path = self.server, self.path.partition("?")[0]
        site.asked.append((self.path, self.headers))
        site.busy.add(self)
        site.busiest = max(site.busiest, len(site.busy))
        time.sleep(site.latency)
        site.busy.discard(self)
        step = site.script[path].pop(0) if site.script[path] else None
        if isinstance(step, tuple):
            return self._answer(*step)
        if (content := site.content(path)) is None:
            return self._answer(404, {})
        status, headers = 200, {"ETag": f'"{hashlib.sha256(content).hexdigest()[:16]}"'}
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if span and site.sends_parts and self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]:
            start, last = int(span[1]), min(int(span[2] or len(content)), len(content) - 1)
            headers["Content-Range"] = f"bytes {start}-{last}/{len(content)}"
            status, content = 206, content[start : last + 1]
        return self._answer(status, headers, content, step == "cut")

    def _answer(self, status, headers, content=b"", cut=False):
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if cut else content)
        self.close_connection = cut


def canvas(name, *painted, size=None, label=None):
    """In Presentation 3. Each of `painted` is a body, or a body and its `xywh`."""
    identity = f"urn:canvas:{name}"
    painted = [(item, "") if isinstance(item, dict) else (item[0], f"#xywh={item[1]}") for item in painted]
    notes = [{"motivation": "painting", "body": body, "target": identity + where} for body, where in painted]
    width, height = size or (painted[0][0]["width"], painted[0][0]["height"])
    facts = {"id": identity, "type": "Canvas", "width": width, "height": height, "label": {"none": [label or name]}}
    return facts | {"items": [{"type": "AnnotationPage", "items": notes}]}


def manifest(*canvases):
    return {"type": "Manifest", "items": list(canvases)}


def collection(*urls):
    return {"type": "Collection", "items": [{"id": url, "type": "Manifest"} for url in urls]}


class Bucket:
    """moto's S3 server. `environment` sends a client there, and keeps it from looking for credentials elsewhere."""

    def __init__(self):
        from moto.server import create_backend_app
        from werkzeug.serving import WSGIRequestHandler, make_server

        application = create_backend_app("s3")
        self.client, self.asked, self.script = application.test_client(), [], collections.defaultdict(list)
        self.client.environ_base["HTTP_AUTHORIZATION"] = "AWS4-HMAC-SHA256 Credential=test/20250101/us-east-1/s3/"

        def recorded(environ, start_response):
            self.asked.append((environ["REQUEST_METHOD"], environ["PATH_INFO"], environ.get("HTTP_AUTHORIZATION")))
            if script := self.script[environ["PATH_INFO"]]:
                start_response(script.pop(0), [])
                return []
            return application(environ, start_response)

        quiet = type("Quiet", (WSGIRequestHandler,), {"log": lambda *_: None})
        self._server = make_server("127.0.0.1", 0, recorded, threaded=True, request_handler=quiet)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.environment = s3_environment(self._server.server_port)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def put(self, key, content):
        self.client.put(f"/{key.partition('/')[0]}")
        assert self.client.put(f"/{key}", data=content, content_type="application/octet-stream").status_code == 200

    def downloads(self):
        """The keys that have been asked for since the last call."""
        asked, self.asked[:] = list(self.asked), []
        return sorted(path[1:] for method, path, _ in asked if method == "GET" and "/" in path.strip("/"))


def s3_environment(port):
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "no-such-file",
        "AWS_SHARED_CREDENTIALS_FILE": "no-such-file",
        "no_proxy": "127.0.0.1",
    }
