"""From evidence to a verdict, and verdicts over a bearing's life."""

from bearinglab.diagnosis.explanation import explain
from bearinglab.diagnosis.verdict import diagnose

__all__ = ["diagnose", "explain"]
