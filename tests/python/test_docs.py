"""The code in the Python pages runs, and prints what they say.

With KALTA_REDRAW=1, the guides' tests also replace their pictures.
"""

import os
import re
import subprocess
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import kalta

DOCS = Path(__file__).resolve().parents[2] / "docs"
STEP = re.compile(r"```python\n(.*?)```\s*(?:```text\n(.*?)```\s*)?(?:!\[.*?\]\((.*?)\))?", re.S)
STUMPY_ROWS = re.findall(r"^\| (`.*?) \| (`kalta\..*?) \|", (DOCS / "stumpy.md").read_text(), re.M)


def quoted(text):
    return re.findall(r"`(.*?)`", text)


@pytest.mark.parametrize("guide", ["fault", "alerts"])
def test_a_guide_for_the_shell(tmp_path, guide):
    (tmp_path / "examples").symlink_to(DOCS.parent / "examples")
    path = f"{Path(kalta._core.__file__).with_name('bin')}:{os.environ['PATH']}"
    page = (DOCS / f"guide-{guide}.md").read_text()
    steps = re.findall(r"```sh\n((?!sudo).*?)```\s*(?:```text\n(.*?)\n```)?", page, re.S)
    assert steps
    for code, output in steps:
        where = {"cwd": tmp_path, "env": os.environ | {"PATH": path}}
        assert output in subprocess.check_output(["sh", "-ec", code], text=True, **where)


@pytest.mark.parametrize("guide", ["mine", "classify"])
def test_a_guide_for_python(capsys, monkeypatch, guide):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    monkeypatch.chdir(DOCS.parent)
    page, names = (DOCS / f"guide-{guide}.md").read_text(), {}
    steps = STEP.findall(page)
    assert len(steps) == page.count("```python") > 0
    for code, output, picture in steps:
        exec(code, names)
        assert capsys.readouterr().out == output
        assert len(pyplot.get_fignums()) == bool(picture)
        if picture and os.environ.get("KALTA_REDRAW"):
            pyplot.savefig(DOCS / picture, dpi=90)
        assert not picture or (DOCS / picture).exists()
        pyplot.close("all")


@pytest.mark.parametrize("page", ["search", "streaming", "mining", "multichannel", "tallies"])
def test_the_examples_of_a_page_run(page):
    series, other, _ = channels = np.random.default_rng(11).normal(size=(3, 600)).cumsum(axis=1)
    names = {"kalta": kalta, "series": series, "other": other, "channels": channels}
    names |= {"query": other[:16], "window": 16}
    steps = STEP.findall((DOCS / f"{page}.md").read_text())
    assert steps
    for code, _, _ in steps:
        exec(code, names)


def test_every_link_leads_somewhere():
    for page in [*DOCS.glob("*.md"), DOCS.parent / "README.md"]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {path}#{anchor}"


@pytest.mark.parametrize("call", [call for _, calls in STUMPY_ROWS for call in quoted(calls)])
def test_each_replacement_for_stumpy_runs(call):
    a, b, _ = channels = np.random.default_rng(10).normal(size=(3, 300))
    stream = kalta.StreamingProfile(16, history=250)
    stream.append(a)
    names = {"kalta": kalta, "a": a, "b": b, "q": b[:16], "m": 16, "channels": channels}
    names |= {"stream": stream, "client": None, "mp": kalta.multichannel_profile(channels, 16)}
    assert eval(call, names, {"p": kalta.matrix_profile(a, 16, left_right=True)}) is not None


def test_the_table_has_every_function_of_stumpy():
    stumpy = import_module("stumpy")
    public = {*stumpy.__all__, *(name for name in dir(stumpy) if name.startswith("gpu_"))}
    assert sorted(name for names, _ in STUMPY_ROWS for name in quoted(names)) == sorted(public)
