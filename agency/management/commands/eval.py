import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agency.eval import own_home
from agency.eval.cases import BUNDLED, load_suite
from agency.terminal.command import AgencyCommand
from projects.budget import parse_budget
from projects.errors import Refusal


class Command(AgencyCommand):
    help = (
        "Give a suite of cases to the team and to a single role, and compare them by hidden "
        "checks. It estimates the cost first. The same command again resumes, and pays for "
        "nothing twice. The exit status is 0 if every trial was scored."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--suite", metavar="DIR", type=Path, default=BUNDLED, help="your own cases")
        add(
            "--only",
            metavar="NAME",
            action="append",
            default=[],
            help="a kind or a case; may be repeated",
        )
        add("--endpoint", metavar="NAME", help="default: the environment's, or else the site's")
        add("--budget", metavar="AMOUNT", default="500k", help="for each request (default: 500k)")
        add("--jobs", metavar="N", type=int, default=4, help="trials at once (default: 4)")
        add("--round", metavar="N", type=int, default=1, help="another number starts anew")
        add("--yes", action="store_true", help="do not ask before spending")
        add("--json", dest="as_json", action="store_true", help="print the report as JSON only")
        add("--validate", action="store_true", help="only test the suite's checks; needs no model")

    def handle(self, **options: Any) -> None:
        suite = load_suite(options["suite"], options["only"])
        budget = parse_budget(options["budget"])
        if options["jobs"] < 1:
            raise Refusal("--jobs must be 1 or more.")
        if (from_site := own_home.from_site()) is None:
            endpoint = (
                None if options["validate"] else own_home.chosen_endpoint(options["endpoint"])
            )
            own_home.restart(endpoint, str(budget), options["round"])

        from agency.eval import evaluation  # The engine is a large import.

        site_home, fields = from_site
        hidden = [site_home, options["suite"].resolve()]
        with own_home.own_database(), evaluation.own_machine(hidden) as machine:
            if options["validate"]:
                sys.exit(evaluation.validate_suite(machine, suite))
            with own_home.lent_endpoint(fields) as endpoint:
                how = {name: options[name] for name in ("jobs", "yes", "as_json")}
                sys.exit(evaluation.evaluate(machine, suite, endpoint, budget, **how))
