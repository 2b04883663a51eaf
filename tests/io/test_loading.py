"""Whole files, as users and instruments save them."""

import csv
import io
import os
import re
from pathlib import Path

import numpy as np
import pytest

import bearinglab as bl
from bearinglab.io import files, loading

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = list(csv.DictReader((INPUTS / "expected.csv").read_text(encoding="utf-8").splitlines()))
CLEAN = np.loadtxt(INPUTS / "plain.csv", delimiter=",", skiprows=1).T[1:]
CAUSES = {
    "the sampling rate and how to give it": "sampling rate.*fs=",
    "both rates": "25600 Hz.*12800 Hz",
    "that the file has no samples": "no samples",
    "that this is a web page, not a MAT file": "web page, not a MAT file",
}


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: f"{row['file']}-{row['fs_argument']}")
def test_each_example_gives_its_result(row):
    path, fs = INPUTS / row["file"], float(row["fs_argument"] or 0) or None
    if row["error_names"]:
        with pytest.raises(ValueError, match=f"{re.escape(path.name)}.*{CAUSES[row['error_names']]}"):
            bl.load(path, fs=fs)
        return
    x = bl.load(path, fs=fs)
    assert (x.dims, bl.sampling_rate(x)) == (("channel", "time"), float(row["fs"]))
    assert (int(x.isnull().sum()), x.attrs.get("units", "")) == (int(row["missing_samples"]), row["units"])
    np.testing.assert_allclose(x.fillna(CLEAN), CLEAN, atol=2e-7)


@pytest.mark.parametrize("name", ["german_excel.csv", "workbook.xlsx", "stereo_24bit.wav", "workspace_v73.mat"])
def test_the_contents_count_and_nothing_is_written_beside_them(tmp_path, name):
    content, expected = (INPUTS / name).read_bytes(), bl.load(INPUTS / name)
    (path := tmp_path / name.upper()).write_bytes(content)
    with path.open("rb") as opened:
        assert all(bl.load(source).equals(expected) for source in (path, str(path), opened, io.BytesIO(content)))
        assert not opened.closed
    assert list(tmp_path.iterdir()) == [path]


def test_what_is_no_file_or_too_large_is_refused(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match=r"run\.mat"):
        bl.load(tmp_path / "run.mat")
    with pytest.raises(ValueError, match="not a file"):
        bl.load(tmp_path)
    with pytest.raises(ValueError, match="path or an open file"):
        bl.load([1, 2])
    with pytest.raises(ValueError, match="fs must be"):
        bl.load(INPUTS / "no_header.txt", fs=-1)
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    for source in (INPUTS / "plain.csv", io.BytesIO(bytes(2000))):
        with pytest.raises(ValueError, match="limit"):
            bl.load(source)


def test_recordings_are_told_from_other_files(tmp_path):
    wanted = {"1.CSV", "a.tdms", "2004.02.12.10.32.39"}
    for name in [*wanted, "README.txt", "._1.csv", "~$run.xlsx", "a.tdms_index", "plot.png"]:
        (tmp_path / name).touch()
    assert {path.name for path in tmp_path.iterdir() if loading.is_recording(path)} == wanted


@pytest.mark.recordings
@pytest.mark.parametrize(
    ("name", "fs", "shape", "first"),
    [
        ("Sample_UFF58b_bin.uff", 65_536, (1, 79_292), None),
        ("time-history-not-all-columns-filled.uff", 20_000, (1, 13), -3.81956),
        ("big_endian.tdms", 1000, (2, 3500), 0),
        ("raw1.tdms", 50_000, (7, 2000), -0.18402661),
        ("femto_comma.csv", 25_600, (2, 2560), -0.739),
        ("femto_semicolon.csv", 25_600, (2, 2560), -3.553),
        ("long_single_header_multi_ch.lvm", 1024, (3, 16_384), 0.05253),
        ("multi_time_column.lvm", 51_200, (2, 3), -0.035229),
        ("no_decimal_separator.lvm", 4000, (3, 4), -0.008807),
        ("short.lvm", 25_600, (2, 10), 0.914018),
    ],
)
def test_files_of_real_instruments(name, fs, shape, first):
    x = bl.load(Path(os.environ["BEARINGLAB_DATA"], "formats", name))
    assert (bl.sampling_rate(x), x.shape, bool(x.isnull().any())) == (fs, shape, False)
    assert first is None or x.values[0, 0] == pytest.approx(first)


@pytest.mark.recordings
def test_a_spectrum_is_refused_and_a_wandering_logger_is_remarked_on():
    folder = Path(os.environ["BEARINGLAB_DATA"], "formats")
    with pytest.raises(ValueError, match="holds a spectrum"):
        bl.load(folder / "sample_dataset58_psd.uff")
    with pytest.warns(UserWarning, match="too uneven"):
        x = bl.load(folder / "with_comments.lvm")
    assert (bl.sampling_rate(x), x.shape, x["units"].values.tolist()) == (1, (3, 9), ["MPa", "°C", "ml"])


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
