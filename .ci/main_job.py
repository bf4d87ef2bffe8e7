"""The main job of the Agency that is installed beside this Python, in a new data folder."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

AGENCY = Path(sys.executable).with_name("agency")


def agency(*arguments: str) -> str:
    done = subprocess.run([AGENCY, *arguments], capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pages(site: httpx2.Client) -> None:
    page = site.get("/sign-in/").raise_for_status().text
    assert "Sign in" in page
    assert "登录" in site.get("/sign-in/", headers={"Accept-Language": "zh-CN"}).text
    page += site.get("/api/v1/docs/").raise_for_status().text
    files = re.findall(r'"(/static/[^"]+)"', page)
    assert {".css", ".js"} <= {Path(file).suffix for file in files}
    for file in files:
        site.get(file).raise_for_status()


def run_through_the_api(site: httpx2.Client) -> None:
    site.headers["Authorization"] = f"Bearer {agency('token', 'ada').strip()}"
    slug = site.post("/api/v1/sample/").raise_for_status().json()["slug"]
    last = site.get(f"/api/v1/projects/{slug}/runs/").json()["results"][0]
    run = site.get(f"/api/v1/runs/{last['id']}/?wait=120").json()
    assert (run["status"], run["assurance"]) == ("delivered", "verified"), run


def main(home: str) -> None:
    os.chdir(home)
    for name in list(os.environ):
        if name.startswith(("AGENCY_", "OPENAI_", "DATABASE_URL", "PYTHON")):
            del os.environ[name]
    os.environ.update(AGENCY_HOME=home, AGENCY_SAMPLE_PAUSE="0")
    serve = [AGENCY, "serve", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())
            assert url, "The server did not start."
            with httpx2.Client(base_url=url[0], timeout=150, trust_env=False) as site:
                pages(site)
                run_through_the_api(site)
            assert agency("demo").count("delivered (verified)") == 2
        finally:
            server.terminate()
    assert server.returncode == 0
    print(f"The installed Agency does its main job on Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
