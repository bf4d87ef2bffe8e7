"""Schemathesis, kept from making the server call any address but the test's own."""

import re

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
_TEXTS = re.compile(r"\b(path|name|commit)\b")
_ADDRESS = re.compile("url|host|address")


def fuzz(site, schema, *, left_out, client, things, address, examples):
    """Returns the faults. `client` and `things` give each operation's caller and path values."""
    loaded = schemathesis.openapi.from_dict(schema)
    operations = [found.ok() for found in loaded.get_all_operations()]
    faults = []
    with requests.Session() as session:
        session.trust_env = False

        def send(case, name):
            _pin(case, things(name), address)
            headers = {"Authorization": client(name).headers["Authorization"]}
            response = case.call(base_url=site.url, session=session, headers=headers, timeout=60)
            try:
                case.validate_response(response, checks=CHECKS)
            except FailureGroup as failures:
                faults.append(f"{name}: {failures.message[:1500]}")

        for operation in sorted(operations, key=lambda each: each.method == "delete"):
            if (name := operation.definition.raw["operationId"]) not in left_out:
                _draw(operation, examples, lambda case, name=name: send(case, name))
    return faults


def _draw(operation, examples, send):
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
    elif not _TEXTS.search(operation.path):
        examples = 1  # Its path is pinned, so nothing varies.

    @seed(8)
    @settings(
        max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(cases)
    def each(case):
        send(case)

    each()


def _pin(case, things, address):
    for before, name in re.findall(r"(\w+)/{(\w+)}", case.path):
        # Half of the drawn names and paths stay. A drawn id could be that of another test's row.
        if not _TEXTS.fullmatch(name) or len(str(case.path_parameters[name])) % 2:
            case.path_parameters[name] = things.get(before, 0)
    if "wait" in (case.query or {}) and str(case.query["wait"]).isdecimal():
        case.query["wait"] = 0
    if isinstance(case.body, dict):
        case.body.update({name: address for name in case.body if _ADDRESS.search(name)})
