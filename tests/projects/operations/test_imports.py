"""What follows the arrival of files."""

from io import BytesIO
from unittest.mock import patch

from django.db import OperationalError

from projects.access import TERMINAL
from projects.operations import imports
from projects.operations.projects import create_project


def test_an_upload_stands_though_its_files_history_cannot_be_noted(db, caplog):
    project = create_project(TERMINAL, "Unnoted")
    lost = OperationalError("The database went away.")
    with patch.object(imports, "note_changes", side_effect=lost):
        project = imports.upload_files(TERMINAL, project, [("a.txt", BytesIO(b"a"))])
    assert project.revisions.get().commit == project.head
    assert "The database went away." in caplog.text
