"""How a command that ran, watched or looked up a run ends: `--json`, `--out` and its status."""

import json
from argparse import ArgumentParser
from pathlib import Path

from agency.terminal.export import export, usable_folder
from agency.terminal.naming import command_for
from agency.terminal.result import show_run
from agency.terminal.screen import aside, out
from projects.errors import Conflict
from projects.operations.revisions import tree_at
from projects.workspace.store import Store
from runs.models import Run


def add_report_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="DIR",
        dest="folder",
        type=usable_folder,
        help="write the resulting files here; your own files and edits are kept",
    )
    parser.add_argument(
        "--json", dest="as_json", action="store_true", help="print the API's run object only"
    )


def report(run: Run, *, folder: Path | None = None, as_json: bool = False) -> None:
    run.refresh_from_db()
    run.project.refresh_from_db()
    show_run(aside if as_json else out, run)
    if as_json:
        # Only `--json` pays for importing the REST framework.
        from runs.api.serializers import RunDetailSerializer

        print(json.dumps(RunDetailSerializer(run).data, indent=2), flush=True)
    if folder:
        _write_out(run, folder)


def _write_out(run: Run, folder: Path) -> None:
    if not (run.succeeded or run.adopted_by):
        aside.say(f"\nNothing was written to {folder}: the run has no accepted files.", "attention")
        return
    tree = tree_at(run.project, run.revision)
    left = export(run.project, tree, folder)
    aside.section("Not written", (f"{path}: {why}" for path, why in left.items()), "attention")
    # A person's edit to a file that this run did not touch takes nothing from the result.
    if left.keys() & Store(run.project_id).changes(run.base, tree).keys():
        raise Conflict(
            f"\n{folder} lacks part of this run's work. To get all of it: "
            f"{command_for('show', run)} --out ANOTHER_DIR"
        )
    aside.say(f"\nThe files are in {folder}")
