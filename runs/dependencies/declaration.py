"""All that a tree declares. No file of the workspace itself ever reaches an installer."""

import re
from dataclasses import dataclass, field

from projects.text import shorten, storable
from runs.dependencies.files import Files, Unreadable
from runs.dependencies.own_package import own_files, own_name
from runs.dependencies.package_json import npm_inputs
from runs.dependencies.pyproject import add_pyproject, locked_versions
from runs.dependencies.requirements import Requirements

Inputs = dict[str, str]  # An installer's files, by name.


@dataclass
class Declaration:
    python: Inputs = field(default_factory=dict)
    node: Inputs = field(default_factory=dict)
    own: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)


def read_declaration(files: Files) -> Declaration:
    declared = Declaration()
    for read in (_read_python, _read_node):
        try:
            read(files, declared)
        except Unreadable as error:
            declared.damaged.append(presentable(str(error)))
    declared.left_out = [shorten(presentable(line), 150) for line in declared.left_out]
    return declared


def presentable(text: str) -> str:
    """Without the passwords that addresses can hold."""
    return storable(re.sub(r"://[^/\s]*@", "://", text))


def _read_python(files: Files, declared: Declaration) -> None:
    document = files.toml("pyproject.toml")
    found = Requirements(own_name(files, document), left_out=declared.left_out)
    declared.own = own_files(files, document, found.own_name)
    found.add_files(files)
    add_pyproject(found, document)
    if found.wanted:
        lists = {
            "wanted.txt": found.wanted,
            "constraints.txt": found.constraints,
            "pins.txt": locked_versions(files),
            # Another package may need this one, and must get the checkout's.
            "excluded.txt": {found.own_name},
        }
        declared.python = {name: "\n".join(sorted(lines)) for name, lines in lists.items()}


def _read_node(files: Files, declared: Declaration) -> None:
    # Packages that are committed are used as they are.
    if "node_modules" not in files.names():
        declared.node = npm_inputs(files, declared.left_out)
