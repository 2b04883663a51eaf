"""The dictionary paper's methods, for test_contract.py."""

import bearinglab as bl

METHODS = {
    "ukf_dictionary": (lambda x: bl.ukf_dictionary(x, steps=5)["weights"], 0),
    "reconstruct": (lambda x: bl.reconstruct(x, bl.ukf_dictionary(x, observation="kurtosis", steps=3)), 1),
    "ksvd": (lambda x: bl.ksvd(x, n_atoms=10, sweeps=2)["atoms"], 0),
}
