import numpy as np
from jupyterlab_driver import code, control, point
from playwright.sync_api import expect

import bearinglab as bl

CELL = "import bearinglab as bl\nbl.explore.recording()"


def worn(duration):
    return bl.simulate.recording(
        bl.Bearing.named("6205"), rpm=1800, faults="inner", fs=12_000, duration=duration
    ).signal


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(path)


def type_in(page, description, text):
    control(page, description).locator("input").fill(text)
    control(page, description).locator("input").press("Enter")


def test_from_an_upload_of_50_mb_to_a_verdict_and_its_report(lab, tmp_path):
    x, path = worn(10), tmp_path / "pump $1$.csv"
    rows = np.column_stack([x.time, x])
    np.savetxt(
        path, rows, "%.210f", ";", header="Zeit [s];<b>Lager</b> [g]", comments=""
    )  # large, yet quick to diagnose
    assert path.stat().st_size > 50e6
    with lab.notebook(CELL) as page:
        upload(page, path)
        expect(page.get_by_text("Channels: <b>Lager</b> (g).")).to_contain_text("Rate: 12,000 Hz. Length: 10 s")
        expect(page.locator(".bl-error")).to_contain_text("choose the bearing")  # the example's are not carried over
        assert (lab.folder / "uploads" / path.name).read_bytes() == path.read_bytes()

        control(page, "bearing").locator("select").select_option("6205")
        type_in(page, "speed (rpm)", "1800")
        expect(page.locator(".bl-verdict")).to_contain_text("inner")

        page.mouse.move(*point(page, "drag to trim", 0.25, 0.5))
        page.mouse.down()
        page.mouse.move(*point(page, "drag to trim", 0.75, 0.5), steps=3)
        page.mouse.up()
        expect(code(page)).to_contain_text("time=slice(2.")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the report").click()
        assert "pump $1$.csv" in download.value.path().read_text(encoding="utf-8")


def test_a_file_with_no_rate_leads_to_the_question_for_it(lab, tmp_path):
    np.savetxt(tmp_path / "bare.txt", worn(1))
    with lab.notebook(CELL) as page:
        upload(page, tmp_path / "bare.txt")
        expect(page.locator(".bl-error")).to_contain_text("What is the sampling rate?")
        expect(page.locator(".bl-verdict")).to_have_count(0)
        type_in(page, "rate (Hz)", "12000")
        expect(page.get_by_text("Rate: 12,000 Hz. Length: 1 s")).to_be_visible()
        expect(code(page)).to_contain_text("bare.txt', fs=12000.0)")
        page.get_by_role("button", name="Listen").click()
        page.wait_for_function("document.querySelector('.bl-explorer audio').duration === 1")
