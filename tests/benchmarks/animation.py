"""The bearing explorer's controls, and its frames, in JupyterLab in Chromium: python tests/benchmarks/animation.py"""

import tempfile

from explorers import THERE_AND_BACK, driver, measure

FRAMES = """() => new Promise((done) => {
    const [start, tally] = [performance.now(), document.querySelector(".bl-tally")];
    let frames = 0;
    new MutationObserver(() => frames++).observe(tally, { childList: true });
    setTimeout(() => done((1000 * frames) / (performance.now() - start)), 4000);
})"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, driver.serve(folder) as lab:
        with lab.notebook("import bearinglab as bl\nbl.explore.bearing(fault='inner')") as page:
            page.get_by_text("strikes in").wait_for()
            print(f"{page.evaluate(FRAMES):.0f} frames a second")
        measure(lab, "bl.explore.bearing()", dict.fromkeys(["speed (rpm)", "balls", "SNR (dB)"], THERE_AND_BACK))
