"""`agency` as a fork of a process that has imported its libraries, but no line of Agency.

The tests start it some 150 times, and those imports are most of what a start costs.
"""

import fcntl
import gc
import multiprocessing
import os
import subprocess
import sys
import termios
from multiprocessing.connection import Connection

_LIBRARIES = """
    aiohttp cryptography.fernet django.contrib.auth.hashers django.core.management
    django.db.migrations.executor django.db.models django.test django.views.generic dulwich.pack
    httpx2 markdown_it packaging.requirements procrastinate psycopg_pool pydantic.main
    pygments.lexers regex requests rich.status rich.table uvicorn.protocols.websockets.auto
    uvloop yaml
""".split()  # noqa: SIM905
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, *_LIBRARIES])


class Forked:
    """As much of `Popen` as the tests use."""

    def __init__(self, arguments, env, streams):
        passed = [Connection(os.dup(stream)) for stream in streams]
        given = ([str(argument) for argument in arguments], env, passed)
        self._process = _context.Process(target=_become_agency, args=given, daemon=True)
        self._process.start()
        self.args, self.pid, self.kill = arguments, self._process.pid, self._process.kill
        for stream in passed:
            stream.close()

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def _become_agency(arguments, env, streams):
    gc.freeze()  # A collection would touch, and so copy, every page of the parent's.
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    if os.isatty(0):
        os.setsid()
        fcntl.ioctl(0, termios.TIOCSCTTY)
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["agency", *arguments]

    from agency.cli import main

    main()
