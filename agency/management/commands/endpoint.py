from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from getpass import getpass
from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import DatabaseCommand
from agency.terminal.screen import aside, out
from agency.terminal.stdin import at_terminal, text_or_input
from projects.access import TERMINAL
from runs.llm.providers import PROVIDERS
from runs.operations import endpoints
from runs.operations.endpoint_fields import LIMITS, PRICES, SETTINGS


class Command(DatabaseCommand):
    help = "Look after the site's endpoints: the models that runs can use."
    has_actions = True

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

        def action(name: str, about: str) -> ArgumentParser:
            return actions.add_parser(
                name, help=about, description=about, argument_default=SUPPRESS, allow_abbrev=False
            )

        action("list", "List the endpoints.")
        _add_access(action("models", "List the models that a server offers."))
        add = action("add", "Add an endpoint. The first becomes the default.")
        change = action("set", "Change what you give, and keep the rest.")
        for each in (
            change,
            action("test", "Test one, with a tiny call or a few."),
            action("remove", "Remove one, and erase its key."),
        ):
            each.add_argument("which", metavar="NAME")
        for each in (add, change):
            _add_access(each)
            _add_settings(each)

    def handle(self, *, action: str, which: str | None = None, **options: Any) -> None:
        fields = {name: options[name] for name in SETTINGS if name in options}
        if "ask_key" in options:
            fields["key"] = getpass("Key: ") if at_terminal() else text_or_input("-")
        found = 0 if which is None else endpoints.find_endpoint(TERMINAL, which).pk
        match action:
            case "list":
                _list()
            case "models":
                out.say("\n".join(endpoints.offered_models(TERMINAL, fields, None)))
            case "add":
                out.say(f"Added {endpoints.add_endpoint(TERMINAL, fields).name}.")
            case "set":
                out.say(f"Saved {endpoints.update_endpoint(TERMINAL, found, fields).name}.")
            case "test":
                out.say(endpoints.try_endpoint(TERMINAL, found)[1])
            case "remove":
                endpoints.delete_endpoint(TERMINAL, found)
                out.say(f"Removed {which}.")


def _add_access(parser: ArgumentParser) -> None:
    parser.add_argument("--provider", choices=PROVIDERS, help="default: guessed from the address")
    parser.add_argument(
        "--address", metavar="URL", dest="base_url", help="default: the provider's usual one"
    )
    # Never an argument, which other users and the shell's history would see.
    parser.add_argument(
        "--ask-key", action="store_true", help="type the key, or give it on standard input"
    )


def _add_settings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="the name that the server takes; `endpoint models` lists them"
    )
    parser.add_argument("--name", help="what roles call it (default: the model's name)")
    parser.add_argument("--default", dest="is_default", action="store_true", help="new runs use it")
    parser.add_argument(
        "--lighter",
        dest="is_lighter",
        action=BooleanOptionalAction,
        help="it takes over at 80%% of a budget",
    )
    for name, (words, *_) in LIMITS.items():
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, metavar="N", type=number, help=f"the {words}; '' clears it")
    for name in PRICES:
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, metavar="USD", help="for a million tokens; '' clears it")


def number(text: str) -> int | None:
    return int(text) if text else None


def _list() -> None:
    roles = endpoints.roles_by_endpoint()
    rows = []
    for each in endpoints.visible_endpoints(TERMINAL):
        marks = {"default": each.is_default, "lighter": each.is_lighter}
        uses = [*(mark for mark, has in marks.items() if has), *roles[each.name]]
        rows.append([each.name, *each.place, each.kind or "untested", ", ".join(uses)])
    if rows:
        out.table(["Name", "Address", "Model", "Talks by", "Used as"], rows)
    else:
        aside.say("There are no endpoints. `agency endpoint add --help` says how to add one.")
