"""A package index on loopback, for Python and npm alike."""

import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def _tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (entry := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


class Index(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.status = {}, [], None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def wheel(self, name, version="1", requires=(), files=None):
        info = f"{name}-{version}.dist-info"
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        files = {
            f"{name}.py": f"VERSION = {version!r}\ndef main(): print('script of', __name__)",
            f"{info}/METADATA": about + "".join(f"Requires-Dist: {line}\n" for line in requires),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/entry_points.txt": f"[console_scripts]\n{name}-cli = {name}:main\n",
            **(files or {}),
        }
        record = {f"{info}/RECORD": "".join(f"{path},,\n" for path in files)}
        self._offer(name, f"{name}-{version}-py3-none-any.whl", zipped(files | record))

    def source(self, name, setup):
        self._offer(name, f"{name}-1.tar.gz", _tarred({f"{name}-1/setup.py": setup}))

    def npm(self, name, version="1.0.0", files=None, **fields):
        manifest = {"name": name, "version": version, **fields}
        files = {
            "package.json": json.dumps(manifest),
            "index.js": f"#!/usr/bin/env node\nconsole.log('{name} {version}')",
            **(files or {}),
        }
        path = f"/{name}/-/{name}-{version}.tgz"
        self.pages[path] = _tarred({f"package/{name}": text for name, text in files.items()})
        versions = json.loads(self.pages.get(f"/{name}", "{}")).get("versions", {})
        versions[version] = manifest | {"dist": {"tarball": self.url + path}}
        listing = {"name": name, "versions": versions, "dist-tags": {"latest": version}}
        self.pages[f"/{name}"] = json.dumps(listing).encode()

    def _offer(self, name, filename, data):
        self.pages[f"/{filename}"] = data
        link = f'<a href="/{filename}">{filename}</a>'.encode()
        self.pages[f"/simple/{name}/"] = self.pages.get(f"/simple/{name}/", b"") + link


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        data = self.server.pages.get(self.path, b"")
        self.send_response(self.server.status or (200 if data else 404))
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass
