"""A suite: a folder with one YAML file for each case."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from projects.errors import Refusal, checked_text
from projects.workspace.paths import check_size, clean_path, parents
from runs.operations.start import MAX_REQUEST

BUNDLED = Path(__file__).with_name("suite")
SITE = "{{site}}"  # In a case's texts, it stands for the address of the case's pages.
_NAME = "^[a-z0-9][a-z0-9_-]{0,59}$"


def _request(text: str) -> str:
    return checked_text(text, "request", MAX_REQUEST)


def _files(files: dict[str, str]) -> dict[str, str]:
    files = {clean_path(path): text for path, text in files.items()}
    for path, text in files.items():
        check_size(path, len(text.encode()))
        if clash := files.keys() & parents(path):
            raise Refusal(f"{min(clash)} is both a file and a folder.")
    return files


def _python(source: str) -> str:
    try:
        compile(source, "check", "exec")
    except SyntaxError as error:
        raise ValueError(f"it is not Python: {error.msg}, in line {error.lineno}") from None
    return source


Files = Annotated[dict[str, str], AfterValidator(_files)]
Check = Annotated[str, StringConstraints(pattern=r"\S"), AfterValidator(_python)]


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Annotated[str, StringConstraints(pattern=_NAME)]
    requests: list[Annotated[str, AfterValidator(_request)]] = Field(min_length=1)
    files: Files = {}
    pages: Files = {}
    checks: dict[str, Check] = Field(min_length=1)
    reference: Files
    wrong: Files

    @model_validator(mode="after")
    def _answers_fit_the_files(self) -> Self:
        for answer in (self.reference, self.wrong):
            _files(self.files | answer)
        return self

    @property
    def digest(self) -> str:
        """Of all that roles see. Work stays good for as long as this does not change."""
        seen = json.dumps([self.requests, self.files, self.pages])
        return hashlib.sha256(seen.encode()).hexdigest()[:8]


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML lets the later of two equal keys win, which would drop a check unnoticed."""
        keys = [key.value for key, _ in node.value]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"the key {twice[0]!r} appears twice")
        return super().construct_mapping(node, deep)


def load_suite(place: Path, only: Sequence[str] = ()) -> dict[str, Case]:
    """The cases by name. `only` holds names of cases and of kinds."""
    try:
        found = [place] if place.is_file() else sorted(place.iterdir())
    except OSError as error:
        raise Refusal(f"Cannot read the suite {place}: {error.strerror}.") from None
    suite: dict[str, Case] = {}
    for file in (file for file in found if file.suffix in (".yaml", ".yml")):
        if file.stem in suite or not re.fullmatch(_NAME, file.stem):
            rule = "a name of its own, of at most 60 lower-case letters, digits, - and _"
            raise Refusal(f"{file}: a case's file needs {rule}.")
        suite[file.stem] = _load_case(file)
    if not suite:
        raise Refusal(f"{place} holds no case. A suite is a folder of .yaml files.")
    kinds = sorted({case.kind for case in suite.values()})
    if unknown := set(only) - {*suite, *kinds}:
        known = ", ".join(dict.fromkeys([*kinds, *suite]))
        raise Refusal(f"The suite has no kind or case {min(unknown)!r}. It has: {known}.")
    return {name: case for name, case in suite.items() if not only or {name, case.kind} & set(only)}


def _load_case(file: Path) -> Case:
    try:
        fields = yaml.load(file.read_text(encoding="utf-8-sig"), _Loader)
    except OSError as error:
        raise Refusal(f"Cannot read {file}: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Refusal(f"{file} is not valid YAML in UTF-8: {error}") from None
    if not isinstance(fields, dict):
        raise Refusal(f"{file} must hold the fields {', '.join(Case.model_fields)}.")
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in error.errors())
        raise Refusal(f"{file} is not a valid case. {problems}.") from None
    except Refusal as refusal:
        raise Refusal(f"{file} is not a valid case. {refusal}") from None
