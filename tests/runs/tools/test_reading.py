from tests.support.replies import calls, delivers, passes


def test_search_by_pattern_and_glob(project, use):
    project.put(
        {
            "a.py": "x = 1\r\n\r\nf(x)\r\n",
            "src/b.py": "f(y)\n",
            "src/c.md": "f(z)",
            "d.bin": b"\0f(",
        }
    )
    results, _ = use(
        calls("search_files", pattern=r"^f\(.\)$")
        + calls("search_files", pattern="f(", glob="**/*.py")
        + calls("search_files", glob="src")
        + calls("search_files", pattern="absent")
        + calls("search_files", glob="src/*.{md,py}")
        + calls("search_files", pattern="f", glob="*.rs")
    )
    assert results == [
        "a.py:3: f(x)\nsrc/b.py:1: f(y)\nsrc/c.md:1: f(z)",
        "a.py:3: f(x)\nsrc/b.py:1: f(y)",
        "src/b.py\nsrc/c.md",
        "Nothing matches.",
        "src/b.py\nsrc/c.md",
        "No file matches the glob.",
    ]


def test_reading_lines_folders_and_near_misses(project, use):
    project.put({"src/main.py": "1\n2\n3\n4\n"})
    results, _ = use(
        calls("read_file", path="src/main.py", start=2, end=3)
        + calls("read_file", path="src")
        + calls("read_file", path="src/mian.py")
    )
    assert results[0] == "2\n3\n"
    assert "It holds: main.py" in results[1]
    assert "Similar: src/main.py" in results[2]


def test_a_diff_that_does_not_fit_stays_readable(project, model):
    text = "".join(f"line number {number}\n" for number in range(4000))
    model.script(
        coder=[delivers({"a.txt": text})],
        tester=[calls("read_file", path=".envelope/diff", start=4001), passes()],
    )
    project.code()
    first, second = model.asked("tester")
    assert len(first.prompt) < 25_000 and "read_file .envelope/diff" in first.prompt
    assert second.last == "line number 3999\n(end of a.txt, all 4000 lines)"


def test_the_reviewer_gets_a_bounded_diff_and_a_folder_without_leftovers(project, model):
    make = "mkdir many venv; touch venv/left; for n in $(seq 100 309); do echo $n > many/$n; done"
    model.script(
        coder=[calls("run", command=make) + delivers({"a.txt": "a\n"})],
        tester=[
            calls("read_file", path=".envelope/diff") + calls("run", command="ls"),
            passes(),
        ],
    )
    project.code()
    text, listing = model.asked("tester")[-1].results
    assert "lines)\n=== 11 more files, whose changes are not shown\nmany/299 (added)" in text
    assert listing.split() == ["exit", "0", "a.txt", "many"]


def test_a_rewritten_program_is_shown_once_and_prose_keeps_its_diff(project, model):
    def lines(word):
        return "".join(f"# {word}, line number {number}\n" for number in range(80))

    kept = "def kept():\n    return 1\n"
    project.put(
        {"app.py": f"{lines('old')}{kept}def lost():\n    return 2\n", "a.md": lines("draft")}
    )
    reads = calls("read_file", path="app.py")
    looks = reads + calls("read_file", path="app.py", start=1)
    looks += calls("read_file", path=".envelope/removed")
    model.script(
        coder=[delivers({"app.py": lines("new") + kept, "a.md": lines("final")})],
        tester=[looks + calls("run", command="echo >> app.py") + reads, passes()],
    )
    project.code()
    first, second = model.asked("tester")
    assert "it no longer has lost; 82 old lines" in first.prompt and "# old" not in first.prompt
    assert lines("new") + kept in first.prompt and "-# draft, line number 79" in first.prompt
    short, repeated, removed, _, changed = second.results
    assert "still as the Diff shows it" in short and repeated == lines("new") + kept
    assert "-# old, line number 79\n" in removed and changed == f"{repeated}\n"
