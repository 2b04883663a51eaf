"""The verdict, for test_contract.py."""

import bearinglab as bl


def evidence(x):
    d = bl.diagnose(x, bearing="6205", rpm=1674)
    return d["score"].assign_attrs(d.attrs)


METHODS = {"diagnose": (evidence, 0)}
