"""Python requirements, cut down to names, versions and markers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from runs.dependencies.files import Files, Unreadable, beside

_AT_THE_ROOT = re.compile(r"requirements.*\.txt|(dev|tests?)[-_]requirements\.txt")
_IN_THEIR_FOLDER = re.compile(r"(base|common|main|dev|development|local|tests?|testing)\.txt")
_INCLUDE = re.compile(r"(?P<option>-[rc]\s*|--(?:requirement|constraint)[\s=]+)(?P<path>.+)")
_ITSELF = re.compile(
    r"""(?:(?:-e|--editable)[\s=]*)?["']?(?:file:)?\./?(?:\[([\w\s,.-]*)\])?["']?"""
)
_HARMLESS = re.compile(r"--(require-hashes|prefer-binary|only-binary)\b.*")
# An installer takes such a name for a file, though it is a valid name.
_ARCHIVE = re.compile(r"\.(whl|zip|tar|t[gbxl]z|tar\.\w+)$", re.IGNORECASE)
_PLAIN = re.compile(r"""[\w.\-\[\],<>=!~*+ ;"'()]+""", re.ASCII)
_MOST_FILES = 100


@dataclass
class Requirements:
    own_name: str = ""
    wanted: set[str] = field(default_factory=set)
    constraints: set[str] = field(default_factory=set)
    own_extras: set[str] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)

    def add(self, line: object, source: str, *, constraint: bool = False) -> None:
        found = plain(line)
        if found is None:
            self.left_out.append(f"{line} ({source})")
        elif canonicalize_name(found.name) == self.own_name:
            self.own_extras |= set(map(canonicalize_name, found.extras))
        else:
            found.name = canonicalize_name(found.name)
            (self.constraints if constraint else self.wanted).add(str(found))

    def add_files(self, files: Files) -> None:
        paths = list(filter(_AT_THE_ROOT.fullmatch, files.names()))
        inner = filter(_IN_THEIR_FOLDER.fullmatch, files.names("requirements"))
        pending = [(path, False) for path in [*paths, *(f"requirements/{name}" for name in inner)]]
        for path, constraint in pending:  # It grows as files include others.
            if len(pending) > _MOST_FILES:
                raise Unreadable(f"There are over {_MOST_FILES} requirements files.")
            for line in _lines(files.text(path) or ""):
                if include := _INCLUDE.fullmatch(line):
                    other = beside(path, include["path"].strip("'\""))
                    constrains = include["option"].startswith(("-c", "--c"))
                    if files.text(other) is None:
                        self.left_out.append(f"{line} ({path}; no such file in the workspace)")
                    elif (other, constrains) not in pending:
                        pending.append((other, constrains))
                elif itself := _ITSELF.fullmatch(line):
                    extras = re.findall(r"[\w.-]+", itself[1] or "")
                    self.own_extras |= set(map(canonicalize_name, extras))
                elif not _HARMLESS.fullmatch(line):
                    self.add(re.split(r"\s--hash\b", line)[0], path, constraint=constraint)


def plain(line: object) -> Requirement | None:
    """The requirement, if it can only mean a package of the index."""
    try:
        found = Requirement(line) if isinstance(line, str) else None
    except (InvalidRequirement, RecursionError):
        return None
    if found is None or found.url or _ARCHIVE.search(found.name):
        return None
    # A marker's strings and the version after `===` can hold any text, options included.
    return found if _PLAIN.fullmatch(str(found)) and " -" not in str(found) else None


def _lines(text: str) -> Iterator[str]:
    bare = "\n".join(re.split(r"(?:^|\s)#", line)[0] for line in text.splitlines())
    return filter(None, map(str.strip, bare.replace("\\\n", " ").split("\n")))
