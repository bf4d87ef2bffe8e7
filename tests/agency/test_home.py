import stat
import subprocess
import sys

import pytest

from agency.home import StartupError, home, secret_key


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("AGENCY_SECRET_KEY", raising=False)
    return tmp_path / "data"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_home_is_absolute_and_private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AGENCY_HOME", "some/where")
    assert home() == tmp_path / "some/where"
    assert mode(home()) == 0o700


def test_home_defaults_to_the_users_data_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("AGENCY_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    assert home() == tmp_path / "xdg/agency"
    monkeypatch.delenv("XDG_DATA_HOME")
    assert home() == tmp_path / ".local/share/agency"


def test_a_home_that_cannot_be_made_names_the_setting(folder):
    folder.touch()
    with pytest.raises(StartupError, match="AGENCY_HOME"):
        home()


def test_the_key_is_made_once_and_is_private(folder):
    key = secret_key()
    assert len(key) >= 50
    assert secret_key() == key
    assert mode(folder / "secret_key") == 0o600


def test_a_given_key_is_used_and_not_stored(folder, monkeypatch):
    monkeypatch.setenv("AGENCY_SECRET_KEY", "given")
    assert secret_key() == "given"
    assert not (folder / "secret_key").exists()


def test_a_key_file_left_empty_is_filled():
    (home() / "secret_key").touch()
    assert len(secret_key()) >= 50


def test_processes_that_start_together_agree_on_the_key():
    code = "from agency.home import secret_key; print(secret_key())"
    processes = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)
        for _ in range(6)
    ]
    assert {process.communicate()[0].strip() for process in processes} == {secret_key()}
