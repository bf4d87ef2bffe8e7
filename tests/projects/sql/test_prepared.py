"""A prepared query gives what the ORM would, or refuses to be prepared."""

import pytest
from django.db.models import Value

from projects.access import TERMINAL
from projects.models import Check, Project
from projects.operations.projects import create_project
from projects.sql.prepared import prepared
from projects.sql.statements import update


@prepared
def commands(*, project, seconds):
    return Check.objects.filter(project=project, seconds=seconds).values_list("command")


def test_none_finds_the_rows_that_have_no_value(db):
    project = create_project(TERMINAL, "Nulls")
    for seconds in (None, 5):
        project.checks.create(command=f"sleep {seconds}", seconds=seconds, by_person=True)
    for seconds in (5, None, 5, None):
        assert commands(project=project.pk, seconds=seconds) == [(f"sleep {seconds}",)]


def test_rows_that_would_come_out_wrong_are_refused(db):
    checks = Check.objects.all()
    for rows in (checks.values(), checks.values_list("id", flat=True), checks.annotate(a=Value(1))):
        with pytest.raises(AssertionError):
            prepared(rows.all)()


def test_an_update_of_nothing_undoes_no_other_change(db):
    stale = create_project(TERMINAL, "Before")
    Project.objects.filter(pk=stale.pk).update(name="After")
    update(stale)
    assert Project.objects.get(pk=stale.pk).name == "After"
