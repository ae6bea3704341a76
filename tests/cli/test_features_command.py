import csv
import io

import numpy as np


def table(text):
    return list(csv.reader(io.StringIO(text)))


def test_a_wide_file_gives_a_row_for_each_column(kalta, tmp_path):
    lines = ["time,short,flat,long", "2024-01-01,1.5,2,3", "2024-01-02,4.5,2,1", "2024-01-03,,2,8"]
    (tmp_path / "wide.csv").write_text("\n".join(lines))
    assert kalta("features", "wide.csv", "-f", "length, mean", "-f", "skewness,length") == (
        "series,length,mean,skewness\nshort,2,3,nan\nflat,3,2,0\n"
        + kalta("features", "wide.csv", "-f", "length,mean,skewness", "--column", "long").split(
            "\n", 1
        )[1]
    )


def test_a_long_file_is_split_by_id_and_put_in_order_of_time(kalta):
    rows = [
        "b,2024-01-02,5",
        "a,2024-01-01,1",
        "b,2024-01-01,9",
        "a,2024-01-02,2",
        "a,2024-01-03,6",
    ]
    expected = "id,series,mean,mean_change\nb,value,7,-4\na,value,3,2.5\n"
    arguments = ["features", "-", "--features", "mean,mean_change"]
    result = kalta.run(*arguments, "--id-column", "id", input="\n".join(["id,time,value", *rows]))
    assert result.stdout == expected
    assert "order of time" in result.stderr
    unnamed = "id,value\n" + "a,1\nb,5\na,3\nb,5\n" * 10
    assert kalta("features", "-", "-f", "mean", input=unnamed).endswith("a,value,2\nb,value,5\n")


def test_every_feature_is_written_with_all_its_digits(kalta, tmp_path):
    from kalta import features

    rows = np.random.default_rng(0).normal(size=(3, 120))
    np.save(tmp_path / "rows.npy", rows.T)
    kalta("features", "rows.npy", "--device", "cpu", "--output", "out.csv")
    header, *written = table((tmp_path / "out.csv").read_text())
    expected = features.extract(rows, device="cpu")
    assert header[1:] == expected.names == kalta("features", "--list").splitlines()
    np.testing.assert_array_equal(np.array(written, float)[:, 1:], expected.matrix)
    assert kalta("features", "--list", "-f", f"mean,{header[-3]}") == f"mean\n{header[-3]}\n"


def test_many_series_are_written_in_slices(kalta):
    rows = "".join(f"s{k},{k}\ns{k},{k + 1}\n" for k in range(6500))
    lines = kalta("features", "-", "--id-column", "id", input="id,value\n" + rows).splitlines()
    assert [line.split(",", 4)[::3] for line in lines[1:]] == [
        [f"s{k}", str(2 * k + 1)] for k in range(6500)
    ]


def test_names_stay_text(kalta):
    text = 'id,=cmd()\n@x,1\n@x,3\n"a,""b""",4\n"a,""b""",8\n'
    assert table(kalta("features", "-", "-f", "mean", "--id-column", "id", input=text))[1:] == [
        ["'@x", "'=cmd()", "2"],
        ['a,"b"', "'=cmd()", "6"],
    ]


def test_a_gap_is_reported_and_can_be_skipped(kalta):
    text = "a,b\n1.0,5\n,2\n4.0,8\n"
    result = kalta.run("features", "-", "-f", "mean", input=text)
    assert result.stdout == "series,mean\na,nan\nb,5\n"
    assert "first in a, so the features are nan. Use --skip-missing" in result.stderr
    assert "a,2.5\n" in kalta("features", "-", "-f", "mean", "--skip-missing", input=text)


def test_refusals(kalta, tmp_path):
    assert "FILE is required" in kalta.refusal("features")
    assert "such as median" in kalta.refusal("features", "absent.csv", "-f", "medain")
    (tmp_path / "in.csv").write_text("a\n1\n3\n2\n")
    assert "in.csv" in kalta.refusal("features", "in.csv", "-o", "in.csv")
