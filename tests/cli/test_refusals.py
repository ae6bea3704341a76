"""Bad input gets one line that names the cause, and exit status 2."""

import pytest

NUMBERS = "".join(f"{i * i % 17}\n" for i in range(40))


@pytest.mark.parametrize("command", ["scan", "profile"])
@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (None, ["--window", 4], "data.csv: No such file"),
        ("", ["--window", 4], "empty"),
        ("name\n" + "ann\n" * 40, ["--window", 4], "text"),
        ("name,v\n" + "ann,1\n" * 40, ["--window", 4, "--column", "name"], "text"),
        ("nan\n" * 40, ["--window", 4], "NaN"),
        (NUMBERS, ["--window", 2], "window is 2"),
        (NUMBERS, ["--window", -5], "window is -5"),
        (NUMBERS, ["--window", 36], "window is 36"),
        (NUMBERS, ["--window", 2**63 - 1], "window is"),
        (NUMBERS, ["--window", 4.5], "whole number"),
        (NUMBERS, ["--window", 4, "--device", "cuda:99"], "cuda:99"),
        (NUMBERS, ["--window", 4, "--threads", -1], "--threads"),
        (NUMBERS, ["--window", 4, "--colour"], "--colour"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_names_the_cause(kalta, tmp_path, command, content, flags, cause):
    if content is not None:
        (tmp_path / "data.csv").write_text(content)
    assert cause in kalta.refusal(command, "data.csv", *flags)
