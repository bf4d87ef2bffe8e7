"""Nothing that a role writes or runs may crash its worker."""

from tests.support.replies import calls, delivers, passes

DEEP = "python -c \"import os\nfor _ in range(2500): os.mkdir('d'); os.chdir('d')\""


def test_odd_files_commands_and_checks_are_carried_to_the_end(project, model):
    tries = [
        calls("write_file", path="half.txt", content="a\ud83d"),
        calls("search_files", pattern="(" * 2000 + ")" * 2000),
        calls("run", command="echo '[z-a]' > .gitignore; touch $(printf 'b\\377') c"),
        calls("run", command=DEEP),
    ]
    model.script(
        coder=[*tries, delivers({"log.txt": "line\n" * 2000 + "\0\n"})],
        tester=[passes(DEEP)],
    )
    run = project.code()
    assert run["status"] == "delivered", run["reason"]
    assert "run.resumed" not in [event["kind"] for event in project.list("events")]
