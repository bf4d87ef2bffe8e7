"""An `agency` command on a real pseudo-terminal."""

import os
import threading
from contextlib import suppress

from tests.support.site import start, until


class Terminal:
    def __init__(self, env, *arguments, program=None):
        self._keyboard, screen = os.openpty()
        self._data, self._seen = b"", 0
        env = {**env, "TERM": "xterm", "COLUMNS": "200"}
        self.process = start(arguments, env, [screen] * 3, program)
        os.close(screen)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._keyboard, 65536):
                self._data += data

    @property
    def text(self):
        return self._data.decode(errors="replace")

    def expect(self, text):
        """Wait for this text to appear after the one expected before."""
        until(lambda: text in self.text[self._seen :] or not self._reader.is_alive(), 40, text)
        assert text in self.text[self._seen :], self.text
        self._seen = self.text.index(text, self._seen) + len(text)

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def answer(self, prompt, line):
        self.expect(prompt)
        self.type(f"{line}\n")

    def end(self):
        status = self.process.wait(40)
        self._reader.join(10)
        assert "Traceback" not in self.text and "Warning" not in self.text, self.text
        return status

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self._reader.join(10)
        os.close(self._keyboard)
        print(self.text)  # pytest shows it if the test fails.


def succeeds(result):
    assert result.returncode == 0 and "Traceback" not in result.stderr, (
        result.stdout + result.stderr
    )
    return result


def blocked(folder):
    """Settings under which bubblewrap fails as it does on a host without user namespaces."""
    bwrap = folder / "bwrap"
    bwrap.write_text(
        '#!/bin/sh\n[ "$1" = --help ] && echo --size --disable-userns && exit\n'
        "echo 'bwrap: No permissions to create new namespace' >&2; exit 1\n"
    )
    bwrap.chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}", "KUBERNETES_SERVICE_HOST": "a container"}


def refused(result):
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    return result.stderr
