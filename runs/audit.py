"""A trail as a download. It is here because its sentences are about runs."""

import csv
import io
import json
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any

from django.db import connection
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from projects.audit.chain import LENGTH
from projects.audit.trails import Owner, batches, events_of
from projects.errors import Refusal
from projects.models import Project, TrailEvent
from runs.bridge import bridge
from runs.progress.lines import describe_for_audit

FORMATS = {"jsonl": "application/jsonl", "csv": "text/csv"}
_COLUMNS = (
    *("number", "created_at", "kind", "actor", "actor_type", "token", "door", "run_id"),
    *("text", "data", "covers", "hash"),
)


def export(owner: Owner, form: str, query: Mapping[str, Any] | None = None) -> Iterator[bytes]:
    """The trail as it is now, a batch at a time. A refusal comes before the first."""
    if form not in FORMATS:
        raise Refusal(f"The format is {' or '.join(FORMATS)}.")
    found = batches(events_of(owner, query).filter(number__lte=owner.last_event))
    return _csv(found) if form == "csv" else _json_lines(found, owner.last_event)


def download(owner: Owner, form: str, query: Mapping[str, Any]) -> StreamingHttpResponse:
    chunks = export(owner, form, query)

    async def stream() -> AsyncIterator[bytes]:  # Django would collect a plain iterator whole.
        while chunk := await bridge(next, chunks, b""):
            yield chunk

    name = f"{owner.slug if isinstance(owner, Project) else 'site'}-audit.{form}"
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    connection.close()  # Or the request would keep it from the pool until the download ends.
    return StreamingHttpResponse(stream(), f"{FORMATS[form]}; charset=utf-8", headers=headers)


def _json_lines(found: Iterable[list[TrailEvent]], length: int) -> Iterator[bytes]:
    for batch in found:
        lines = (json.dumps(event.exported() | {LENGTH: length}) for event in batch)
        yield "".join(f"{line}\n" for line in lines).encode()


def _csv(found: Iterable[list[TrailEvent]]) -> Iterator[bytes]:
    yield f"\ufeff{','.join(_COLUMNS)}\r\n".encode()  # By that mark, Excel knows UTF-8.
    for batch in found:
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cells, batch))
        yield text.getvalue().encode()


def _cells(event: TrailEvent) -> list[str]:
    line = describe_for_audit(event, quiet_too=True)
    values = event.exported() | {"text": line.text if line else ""}
    values |= {name: json.dumps(values[name], ensure_ascii=False) for name in ("data", "covers")}
    return [_inert(str(values[name] or "")) for name in _COLUMNS]


def _inert(cell: str) -> str:
    """A spreadsheet takes a cell that starts with a quote for text."""
    starts_formula = cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell[:1].isspace()
    return f"'{cell}" if starts_formula else cell
