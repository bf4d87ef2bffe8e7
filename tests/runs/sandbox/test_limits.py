import tracemalloc

import pytest

from projects.text import CLIP_MARKER


@pytest.fixture(scope="module")
def small(make_sandbox):
    return make_sandbox(memory_mb=64, processes=20, disk_mb=4)


def python(*lines):
    return "python - <<'END'\nimport os, tempfile, threading, time\n" + "\n".join(lines) + "\nEND\n"


def test_time(run, daemon):
    outcome = run(daemon.command + "printf 'so far'; sleep 60", seconds=0.5)
    assert (outcome.exit_code, outcome.stopped_by) == (None, "time")
    assert outcome.output == "so far\n[Stopped at the time limit of 0.5 s.]"
    assert 0.5 <= outcome.seconds < 5
    assert not daemon.alive()


@pytest.mark.parametrize("command", ["yes", "exec >&- 2>&-; sleep 60"])
def test_time_holds_whatever_the_output_does(run, command):
    assert run(command, seconds=0.2).stopped_by == "time"


def test_memory_is_added_up_over_processes(run, small):
    outcome = run(python("os.fork()", "held = b'x' * 40_000_000", "time.sleep(20)"), small)
    assert (outcome.exit_code, outcome.stopped_by) == (None, "memory")
    assert outcome.output == "[Stopped at the memory limit of 64 MB.]"


def test_memory_that_forks_share_counts_once(run, small):
    outcome = run(python("held = b'x' * 40_000_000", "os.fork()", "time.sleep(0.4)"), small)
    assert outcome.exit_code == 0


@pytest.mark.parametrize(
    "command",
    [
        "for n in $(seq 25); do sleep 20 & done; wait",
        python("for _ in range(25): threading.Thread(target=time.sleep, args=[20]).start()"),
    ],
    ids=["processes", "threads"],
)
def test_processes(run, small, command):
    outcome = run(command, small)
    assert (outcome.exit_code, outcome.stopped_by) == (None, "processes")
    assert outcome.output.endswith("limit of 20 processes and threads.]")


def test_orphans_that_have_ended_do_not_count(run, small):
    assert run("for n in $(seq 30); do (true &); sleep 0.01; done", small).exit_code == 0


@pytest.mark.parametrize("place", ["/workspace", "/tmp", "/dev/shm", "/evidence"])
@pytest.mark.parametrize("then", ["true", "sleep 20"])
def test_disk(run, small, place, then):
    write = f"mkdir {place}/d; for n in 1 2 3; do head -c 2M /dev/zero >{place}/d/$n; done"
    outcome = run(f"{write}; {then}", small)
    assert (outcome.exit_code, outcome.stopped_by) == (None, "disk")
    assert outcome.output.endswith("disk limit of 4 MB.]")
    assert outcome.seconds < 10


def test_one_file_cannot_grow_far_past_the_disk_limit(run, small, folder):
    assert run("head -c 20M /dev/zero >big", small).stopped_by == "disk"
    assert (folder / "big").stat().st_size <= 5 * 2**20


def test_empty_files_count_as_disk(run, small):
    assert run("touch $(seq 1100)", small).stopped_by == "disk"


def test_deleted_files_that_are_still_open_count_as_disk(run, small):
    command = python(
        "files = [tempfile.TemporaryFile(dir='.') for _ in range(3)]",
        "for file in files: file.write(os.urandom(2_000_000))",
        "time.sleep(20)",
    )
    assert run(command, small).stopped_by == "disk"


def test_links_do_not_count_what_they_point_at(run, small):
    assert run("ln -s /usr usr", small).exit_code == 0


def test_output(run, sandbox):
    flood = "head -c 250M /dev/zero"
    tracemalloc.start()
    try:
        outcome = run(f"echo first; {flood}; echo middle; {flood}; echo last", expect="middle")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert outcome.exit_code == 0
    assert outcome.expected
    head, tail = CLIP_MARKER.split(outcome.output)
    assert head.startswith("first\n\ufffd")
    assert tail.endswith("\ufffdlast\n")
    assert len(head + tail) == sandbox.limits.output_bytes + len("\n\n")
    assert peak < 5_000_000
