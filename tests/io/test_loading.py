import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import bearinglab as bl

VALUES = np.random.default_rng(0).normal(size=(2, 50))
TIME = np.arange(50) / 12_800


def table(header, *columns, separator=","):
    rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([header, *rows] if header else rows) + "\n"


@given(
    separator=st.sampled_from([",", ";", "\t", "  "]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_text_comes_back_exactly(tmp_path_factory, separator, encoding, newline, header, seed):
    values = np.random.default_rng(seed).normal(size=(2, 50))
    path = tmp_path_factory.mktemp("text") / "2004.02.12.10.32.39"
    names = ["Gehäuse", "y"] if header else ["0", "1"]
    path.write_text(table(header * separator.join(names), *values, separator=separator), encoding, newline=newline)
    x = bl.load(path, fs=20_480)
    np.testing.assert_array_equal(x, values)
    assert (x.dims, x.channel.values.tolist(), bl.sampling_rate(x)) == (("channel", "time"), names, 20_480)


@pytest.mark.parametrize(
    ("text", "fs"),
    [
        (table("Time (s),x,y", TIME - 1, *VALUES), None),
        (table("0,1", *VALUES), 12_800),
        (table("t,x,y", TIME, *VALUES).replace("\n", ",\n,,\n"), None),
    ],
)
def test_neither_a_time_column_nor_a_numbered_header_is_taken_for_samples(tmp_path, text, fs):
    (tmp_path / "run.csv").write_text(text)
    x = bl.load(tmp_path / "run.csv", fs=fs)
    np.testing.assert_array_equal(x, VALUES)
    assert bl.sampling_rate(x) == 12_800


@pytest.mark.parametrize(
    ("text", "fs", "message"),
    [
        (table("x,y", *VALUES), None, "No sampling rate.*fs="),
        (table("x,y", *VALUES), -1, "above zero"),
        (table("time,x", TIME, VALUES[0]), 25_600, "25600 Hz.*12800 Hz"),
        (table("time,x", TIME * 1000, VALUES[0]), None, "no unit"),
        (table("time,x", range(50), VALUES[0]), None, "whole numbers"),
        (table("time,x", np.delete(TIME, 9), VALUES[0, 1:]), None, "uneven"),
        (table("time (ms),x", TIME * 1000, VALUES[0]), 12_800, "clock or a counter"),
        (table("", TIME, VALUES[0]), 12_800, "clock or a counter"),
        (table(",x", np.arange(50) % 16, VALUES[0]), 12_800, "clock or a counter"),
        (table("x,x", *VALUES), 100, "name each"),
        (table("", *np.tile(VALUES, 10).T), 100, "500 columns"),
        ("0,25\n-0,5\n0,125\n", 100, "decimal commas"),
        ("x\n0,25\n-0,5\n0,125\n", 100, "name each"),
        ("x\n0.2\n\n0.1\n0.3\n", 100, "empty row"),
        ("x,y\n0.2,0.1\n0.3\n0.1,0.2\n", 100, "not a plain table"),
        ("x,y\n0.2,0.1\n0.3,\n0.1,0.2\n", 100, "not a plain table"),
        ("time,x\n", None, "no samples"),
        ("", 100, "no samples"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_doubtful_text_is_refused_by_name_and_cause(tmp_path, text, fs, message):
    (tmp_path / "run.csv").write_text(text)
    with pytest.raises(ValueError, match=rf"run\.csv.*{message}"):
        bl.load(tmp_path / "run.csv", fs=fs)


@pytest.mark.parametrize(
    "variables",
    [
        {"data": VALUES.T, "Fs": 12_800, "note": "bench"},
        {"data": VALUES, "t": TIME},
        {"bearing": {"rate": 25, "x": VALUES[0], "y": VALUES[1], "sr": 12_800}, "BPFO": 81.0},
    ],
)
def test_mat_files_give_their_channels_and_rate(tmp_path, variables):
    savemat(tmp_path / "RUN.MAT", variables, appendmat=False)
    x = bl.load(tmp_path / "RUN.MAT")
    np.testing.assert_array_equal(x, VALUES)
    assert bl.sampling_rate(x) == 12_800


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"x": VALUES[0], "rate": 25}, "No sampling rate"),
        ({"x": VALUES[0], "y": VALUES[1, :9], "fs": 100}, "differ in length"),
        ({"x": VALUES[0], "fs": 100, "sr": 200}, "several sampling rates"),
        ({"X098_DE_time": VALUES[0], "X099_DE_time": VALUES[1]}, "records 098 and 099"),
        ({"x": 1j * VALUES[0], "fs": 100}, "complex"),
        ({"fs": 100}, "no samples"),
    ],
)
def test_doubtful_mat_files_are_refused(tmp_path, variables, message):
    savemat(tmp_path / "run.mat", variables)
    with pytest.raises(ValueError, match=message):
        bl.load(tmp_path / "run.mat")


def test_damaged_and_missing_files(tmp_path):
    path = tmp_path / "run.mat"
    with pytest.raises(FileNotFoundError, match=r"run\.mat"):
        bl.load(path)
    savemat(path, {"x": VALUES, "fs": 100})
    for content, message in [(path.read_bytes()[:300], "damaged"), (b"", "damaged"), (b"<html>", "web page")]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            bl.load(path)


@pytest.mark.recordings
def test_load_agrees_with_the_data_sets():
    folder, sets = Path(os.environ["BEARINGLAB_DATA"]), bl.datasets
    for path, fs, record in [
        ("xjtu/Bearing1_1/66.csv", 25_600, sets.xjtu("Bearing1_1", 66)),
        ("ims/2nd_test/2004.02.19.06.22.39", 20_480, sets.ims(2, 984)),
        ("cwru/278.mat", 12_000, sets.cwru(278)),
        ("mfpt/InnerRaceFault_vload_1.mat", None, sets.mfpt("InnerRaceFault_vload_1")),
    ]:
        assert bl.load(folder / path, fs=fs).drop_vars("channel").equals(record.drop_vars("channel"))
