import pytest

from agency import programs
from agency.home import StartupError
from agency.programs import bubblewrap, postgres_folder

USAGE = "--size BYTES --disable-userns"


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("AGENCY_CONDA_CHANNEL", (tmp_path / "no-mirror").as_uri())
    monkeypatch.setattr(programs, "POSTGRES_FOLDERS", (f"{tmp_path}/lib/*/bin",))


@pytest.fixture
def fetches(monkeypatch):
    specs = []

    def install(spec, prefix, channel):
        specs.append(spec)
        (prefix / "bin").mkdir(parents=True)

    monkeypatch.setattr(programs, "_install", install)
    return specs


def program(path, output):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho '{output}'\n")
    path.chmod(0o755)
    return path


def postgres(folder, version):
    program(folder / "initdb", "")
    return program(folder / "postgres", f"postgres (PostgreSQL) {version}").parent


def test_postgres_on_path_comes_first_and_links_are_followed(tmp_path):
    postgres(tmp_path / "lib/16/bin", "16.2")
    linked = postgres(tmp_path / "opt", "15.1")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/postgres").symlink_to(linked / "postgres")
    assert postgres_folder() == linked


def test_a_new_cluster_gets_the_newest_postgres_and_an_old_one_keeps_its_own(tmp_path):
    older = postgres(tmp_path / "lib/15/bin", "15.1")
    newer = postgres(tmp_path / "lib/16/bin", "16.2")
    assert postgres_folder() == newer
    assert postgres_folder("15") == older


def test_postgres_is_fetched_once_when_the_systems_is_too_old(tmp_path, fetches, capsys):
    postgres(tmp_path / "bin", "13.9")
    assert postgres_folder() == tmp_path / "home/programs/postgresql-17/bin"
    assert postgres_folder("17") == postgres_folder()
    assert fetches == ["postgresql 17.*"]
    said = capsys.readouterr()
    assert said.out == "" and "postgresql-17 from AGENCY_CONDA_CHANNEL" in said.err


def test_a_clusters_version_that_cannot_be_had_is_named(tmp_path):
    postgres(tmp_path / "bin", "16.2")
    with pytest.raises(StartupError, match=r"(?s)no-mirror.*made by Postgres 15.*CHANNEL must be"):
        postgres_folder("15")


def test_an_interrupted_fetch_is_not_trusted(monkeypatch, fetches):
    def interrupted(spec, prefix, channel):
        program(prefix / "bin/bwrap", "half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(programs, "_install", interrupted)
        bubblewrap()
    assert not bubblewrap().exists()
    assert len(fetches) == 1


def test_a_moved_home_fetches_again(tmp_path, monkeypatch, fetches):
    postgres_folder()
    monkeypatch.setenv("AGENCY_HOME", str((tmp_path / "home").rename(tmp_path / "moved")))
    postgres_folder()
    assert len(fetches) == 2


def test_a_home_too_long_to_fetch_into_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / ("x" * 250)))
    with pytest.raises(StartupError, match="too long"):
        postgres_folder()


def test_the_systems_bubblewrap_is_used_when_it_is_new_enough(tmp_path):
    system = program(tmp_path / "bin/bwrap", USAGE)
    assert bubblewrap() == system


@pytest.mark.parametrize(("usage", "mode"), [("--size BYTES", 0o755), (USAGE, 0o4755)])
def test_an_old_or_setuid_bubblewrap_is_passed_over(tmp_path, fetches, usage, mode):
    program(tmp_path / "bin/bwrap", usage).chmod(mode)
    assert bubblewrap() == tmp_path / "home/programs/bubblewrap/bin/bwrap"
