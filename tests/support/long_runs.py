"""Runs and projects that are long, for what must not grow with them."""

from tests.support.replies import calls, delivers, passes, rejects

_GOALS = ["Parse the input", "Validate each record", "Store the records", "Report the totals"]


def script_long_run(model, parts, turns):
    """Rows of four parts side by side, each reworked once. A role looks around for `turns`."""
    tasks = []
    for part in range(parts):
        number, goal = 2 * part + 1, f"{_GOALS[part % 4]}, in part{part}.txt"
        after = [number - 8] if part >= 4 else []
        tasks.append({"id": number, "intent": "write_code", "goal": goal, "depends_on": after})
        tasks.append({"id": number + 1, "intent": "test_code", "goal": goal, "reviews": number})
    written = {}

    def after_looking(act):
        def play(request):
            if request.turn < turns:
                patterns = (f"{request.turn}-{each}" for each in range(4))
                return [("search_files", {"pattern": pattern}) for pattern in patterns]
            return act(request.section("Your goal").split()[-1])

        return play

    def code(path):
        written[path] = written.get(path, 0) + 1
        return delivers({path: f"Draft {written[path]} of {path}\n" * 5}, f"Wrote `{path}`.")

    def test(path):
        if written[path] == 1:
            return rejects(f"{path} is only a first draft.")
        return passes(f"grep -q 'Draft 2' {path}", f"test -s {path}")

    plan = calls("plan", tasks=tasks)
    model.script(scheduler=[plan], coder=after_looking(code), tester=after_looking(test))


_COPY_RUNS = """
    INSERT INTO runs_run SELECT copy.* FROM runs_run run, generate_series(2, %(runs)s) n,
        jsonb_populate_record(run, jsonb_build_object('id', gen_random_uuid(), 'number', n)) copy
    WHERE run.id = %(run)s
"""
_COPY_EVENTS = """
    INSERT INTO projects_event SELECT copy.*
    FROM projects_event event, projects_project project, runs_run run,
        jsonb_populate_record(event, jsonb_build_object(
            'id', nextval(pg_get_serial_sequence('projects_event', 'id')), 'run_id', run.id,
            'number', event.number + (run.number - 1) * project.last_event
        )) copy
    WHERE event.run_id = %(run)s AND project.id = event.project_id
        AND run.project_id = project.id AND run.number > 1
"""
_COUNT_EVENTS = """
    UPDATE projects_project SET last_event = last_event * %(runs)s
    WHERE id = (SELECT project_id FROM runs_run WHERE id = %(run)s)
"""


def repeat_run(cursor, run, runs):
    """Copy a project's only run, with its events. The audit trail no longer verifies."""
    for statement in (_COPY_RUNS, _COPY_EVENTS, _COUNT_EVENTS):
        cursor.execute(statement, {"run": run["id"], "runs": runs})
