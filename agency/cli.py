"""The `agency` command. Its own commands are Django management commands, and Django's work too."""

import gc
import os
import resource
import signal
import sys
from difflib import get_close_matches
from io import TextIOWrapper

from agency.home import StartupError
from agency.terminal.signals import Stopped
from agency.terminal.text import harmless
from projects.errors import Refusal

USAGE = """\
usage: agency COMMAND [--help]

Start
  serve                  Start the database, the web pages and a worker.
  worker                 Start one more worker.
  run PROJECT REQUEST    Carry out one request in the terminal.
  demo                   Play the recorded sample. It needs no key.

Look (N is a run's number in its project)
  list [PROJECT]         List the projects, or one project's runs.
  show PROJECT [N]       Show a run's result, or what it waits for.
  watch PROJECT [N]      Follow a run live.
  usage PROJECT          Show what its model calls used and cost.
  audit ACTION ...       Verify or export the audit trail.

Steer
  say PROJECT N TEXT     Answer a run, send its work back, or add a word.
  approve PROJECT N      Approve its plan or result.
  budget PROJECT [N]     Show or set its budget, or the project's default.
  cancel PROJECT N       Cancel it. `run PROJECT --continue N` goes on.
  adopt PROJECT N        Accept a failed or cancelled run's draft yourself.

Set up
  endpoint ACTION ...    Add, list, change, test or remove models.
  approvals PROJECT      Show or set what a person must approve.
  schedule ACTION ...    Add, list or remove requests that repeat.
  token USER             Print a new API token for a user.
  password USER          Print a link that resets a user's password.
  doctor                 Test the database, the sandbox and the model.
  backup FILE            Write the whole database to one file.
  restore FILE           Load such a file.
  eval                   Compare the team with a single role, on your model.
"""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    if not arguments or arguments[0] in ("-h", "--help"):
        sys.stdout.write(USAGE)
        return
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("agency"))
        return
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal's encoding has every letter.
    try:
        _execute(arguments[0], arguments[1:])
    except (StartupError, Refusal) as error:
        sys.exit(harmless(str(error)))
    except KeyboardInterrupt as stop:
        sys.exit(128 + (stop.number if isinstance(stop, Stopped) else signal.SIGINT))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes once more as it exits.
        sys.exit(128 + signal.SIGPIPE)


def _execute(name: str, arguments: list[str]) -> None:
    # Each model call and open page holds a socket, and a process usually starts with 1,024.
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, min(most, 65_536)), most))
    os.environ["DJANGO_SETTINGS_MODULE"] = "agency.settings"
    # Imports make many objects and no garbage, so collecting among them only costs time.
    gc.disable()
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    commands = get_commands()
    if name not in commands:
        close = get_close_matches(name, [own for own in commands if commands[own] == "agency"], 1)
        guess = f" Did you mean {close[0]}?" if close else ""
        print(f"There is no command {name!r}.{guess}\n\n{USAGE}", end="", file=sys.stderr)
        sys.exit(2)
    command = load_command_class(commands[name], name)
    gc.freeze()
    # At the usual 700, a busy worker keeps walking its live runs. The older generations count
    # these rare collections, so at their usual 10 they would keep garbage for thousands of runs.
    gc.set_threshold(20_000, 1, 1)
    gc.enable()

    if commands[name] == "agency" or {"-h", "--help"} & set(arguments):
        command.run_from_argv(["agency", name, *arguments])
    else:
        from agency.startup import database

        with database():
            command.run_from_argv(["agency", name, *arguments])
