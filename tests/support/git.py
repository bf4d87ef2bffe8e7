"""The real `git` program: as a person's client, and as a team's server on loopback."""

import os
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    **{f"GIT_{who}_NAME": "Tess Mate" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "tess@example.com" for who in ("AUTHOR", "COMMITTER")},
}


class Repo:
    def __init__(self, folder, clone=None, *options):
        self.folder = Path(folder)
        self.folder.mkdir()
        self(*(("clone", *options, clone, ".") if clone else ("init", "-b", "main", *options)))

    def attempt(self, *arguments, given=b""):
        command = ["git", *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.folder, env=_ENV, input=given, capture_output=True, timeout=120
        )

    def __call__(self, *arguments, given=b""):
        done = self.attempt(*arguments, given=given)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode().strip()

    def refused(self, *arguments):
        """What git tells the person."""
        done = self.attempt(*arguments)
        assert done.returncode != 0, done.stderr
        return done.stderr.decode(errors="replace")

    def commit(self, files, message="Work"):
        """None deletes a file, and a Path makes a link."""
        for name, data in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if data is None or isinstance(data, Path):
                path.unlink(missing_ok=True)
            if isinstance(data, Path):
                path.symlink_to(data)
            elif data is not None:
                path.write_bytes(data.encode() if isinstance(data, str) else data)
        self("add", "-A")
        self("commit", "--allow-empty", "-m", message)
        return self("rev-parse", "HEAD")

    def assert_sound(self):
        done = self.attempt("fsck", "--strict", "--no-dangling")
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def address(site, api, slug):
    token = api.headers["Authorization"].split()[1]
    return f"{site.url.replace('://', f'://me:{token}@')}/git/{slug}.git"


class GitServer(ThreadingHTTPServer):
    """`git http-backend` over a folder of repositories. `intercept` may answer in its place."""

    daemon_threads = True

    def __init__(self, root, token=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.token, self.credentials = root, token, []
        self.intercept = lambda path: None
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.credentials.append(given := self.headers.get("Authorization"))
        wanted = "Basic " + b64encode(f"x-access-token:{self.server.token}".encode()).decode()
        if self.server.token and given != wanted:
            status, headers, data = 401, {}, b""
        else:
            status, headers, data = self.server.intercept(self.path) or self._backend(body)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def _backend(self, body):
        path, _, query = self.path.partition("?")
        env = _ENV | {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "agency",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True)
        head, _, data = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, data

    def log_message(self, *arguments):
        pass
