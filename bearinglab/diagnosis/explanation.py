"""A verdict in plain sentences."""

from xarray import Dataset


def explain(d: Dataset) -> str:
    """The reasons for a result of `diagnose`."""
    if d.verdict not in d["fault"]:
        return f"Verdict: {d.verdict}. {d.reason}".strip()
    at = d.sel(fault=d.verdict)
    return f"Verdict: {d.verdict}. A line was expected at {at.expected:.1f} Hz and found at {at.found:.1f} Hz."
