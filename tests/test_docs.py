"""Every example in the README and the docs runs, and every link between them leads somewhere."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.protocols.network.support import free_address

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# test_party.py runs the walk-through, and checks its results.
EXAMPLE_PAGES = [page for page in PAGES if page.name != "two-organisations.md"]
SECONDS_A_PAGE = 180

# One process runs a page's blocks in order, so that each sees the files of those before it, and
# Python blocks share their variables. It has no __main__ guard, like a newcomer's script.
SHELL_STEP = "__import__('subprocess').run(['bash', '-e', '-c', {!r}], check=True)\n"


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def script_of(page):
    steps = {"sh": SHELL_STEP.format, "python": str}
    fences = [
        (token.info.strip(), token.content) for token in tokens(page) if token.type == "fence"
    ]
    unrun = {"bash", "shell", "py", "python3"} & {language for language, _ in fences}
    assert not unrun, f"{page.name}: mark examples as sh or python, so that they are run"
    return "".join(steps[language](code) for language, code in fences if language in steps)


def run_examples(page, scratch, seconds=SECONDS_A_PAGE):
    """The exit status and the output. Whatever the examples started is stopped afterwards."""
    script, log, folder = scratch / "examples.py", scratch / "log", scratch / "page"
    code = re.sub(r"127\.0\.0\.1:74\d\d", lambda _: str(free_address()), script_of(page))
    script.write_text(code, encoding="utf-8")
    folder.mkdir()
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    with log.open("wb") as output:  # a pipe would stay open while a background job lives
        process = subprocess.Popen(
            [sys.executable, "-u", script],
            cwd=folder,
            env={**os.environ, "PATH": path, "MPLBACKEND": "agg"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.wait(), log.read_text(encoding="utf-8", errors="replace")


def broken_links(page):
    for token in tokens(page):
        for child in token.children or ():
            target = child.attrGet("href") or child.attrGet("src")
            if not target or (link := urlsplit(target)).scheme:
                continue
            file = page.parent / unquote(link.path) if link.path else page
            to_heading = link.fragment and file.suffix == ".md"
            if not file.exists() or (to_heading and unquote(link.fragment) not in anchors(file)):
                yield target


def anchors(page):
    """As GitHub derives them from the headings."""
    found = tokens(page)
    headings = [found[i + 1].content for i, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(script_of, EXAMPLE_PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    status, output = run_examples(page, tmp_path)
    assert status == 0, f"{'timed out' if status == -signal.SIGKILL else 'failed'}:\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def page_with(text, folder):
    (page := folder / "page.md").write_text(text)
    return page


def test_blocks_run_in_order_until_one_fails(tmp_path):
    blocks = [
        ("python", "x = 6"),
        ("sh", "echo 7 > y"),
        ("text", "not run"),
        ("python", "print(x * int(open('y').read()))"),
        ("sh", "false\ntouch reached"),
    ]
    page = page_with("".join(f"```{kind}\n{code}\n```\n" for kind, code in blocks), tmp_path)
    status, output = run_examples(page, tmp_path)
    assert (status, output.splitlines()[0]) == (1, "42")
    assert not (tmp_path / "page" / "reached").exists()


def test_an_example_that_hangs_is_stopped(tmp_path):
    page = page_with("```sh\nsleep 60 &\nsleep 60\n```\n", tmp_path)
    assert run_examples(page, tmp_path, seconds=0.3)[0] == -signal.SIGKILL


def test_broken_links_are_found(tmp_path):
    page = page_with("# A `b`\n[1](#a-b) [2](page.md#c) ![3](no.png) [4](https://a.test)", tmp_path)
    assert list(broken_links(page)) == ["page.md#c", "no.png"]


def test_the_papers_page_names_code_and_tests_that_exist():
    text = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")
    tests = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "tests").rglob("*.py"))
    assert [name for name in re.findall(r"`(test_\w+)`", text) if f"def {name}(" not in tests] == []
    for path, names in re.findall(r"`([\w/]+\.py)`: ((?:`\w+`(?:, )?)+)", text):
        code = (ROOT / ("" if path.startswith("protocols/") else "cctree") / path).read_text(
            "utf-8"
        )
        for name in re.findall(r"\w+", names):
            assert re.search(rf"(def|class) {name}\b", code), (path, name)
