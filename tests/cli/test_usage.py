import re


def test_prints_its_version_and_help(kalta):
    assert re.fullmatch(r"kalta \d+\.\d+\.\d+\n", kalta("--version"))
    assert "Usage: kalta" in kalta("--help")


def test_refuses_a_missing_or_unknown_command(kalta):
    assert "see kalta --help" in kalta.refusal()
    assert "no command 'scna'" in kalta.refusal("scna")
