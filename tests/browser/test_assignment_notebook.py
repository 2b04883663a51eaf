"""A student opens their case in JupyterLab, runs it, answers, and is marked."""

from jupyterlab_driver import picture, run_all
from playwright.sync_api import expect

import bearinglab as bl


def test_from_the_notebook_to_a_mark(lab, tmp_path):
    roster, key, secret = tmp_path / "roster.csv", tmp_path / "key.csv", "heron-quartz-mill-oboe"
    roster.write_text("student\n007")
    folder = bl.course.make_cases(roster, secret=secret, out=lab.folder / "cases", key=key)["007"]
    case = bl.course.case("007", secret=secret)
    with lab.opened("cases/007/assignment.ipynb", height=2800) as page:
        run_all(page)
        expect(picture(page, "Kurtogram")).to_be_visible()
        expect(page.locator(".jp-OutputArea").last).to_contain_text("Nothing is saved yet")
        answer = f"bl.course.save_answer('007', fault={case.fault!r}, frequency={case.frequency}, band={case.band})"
        page.locator(".jp-CodeCell .cm-content", has_text="save_answer").fill(answer)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("Hand in answer-007.csv")).to_be_visible()
    (line,) = bl.course.mark(folder.parent, key=key, out=tmp_path / "marks.csv")
    assert (line.student, line.mark, line.problem) == ("007", 100, "")
