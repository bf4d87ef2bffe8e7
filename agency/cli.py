"""The `agency` command. Its own commands are Django management commands, and Django's work too."""

import os
import sys

from agency import postgres
from agency.home import StartupError
from projects.errors import Refusal

USAGE = """\
usage: agency COMMAND [--help]

  serve    Start the database, the web pages and a worker.
  worker   Start one more worker.
  run      Carry out one request in the terminal.
  demo     Play the recorded sample in the terminal.
  token    Print a new API token for a user.
  doctor   Test the database, the sandbox and the model.
"""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        sys.stdout.write(USAGE)
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "agency.settings"
    from django.core.management import execute_from_command_line

    try:
        with postgres.running():
            try:
                execute_from_command_line()
            finally:
                _close_database()
    except (StartupError, Refusal) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _close_database() -> None:
    from django.db import connections

    for connection in connections.all(initialized_only=True):
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]
