"""The dictionary paper's methods, for test_contract.py."""

import bearinglab as bl
from bearinglab.dictionary import contributions, keep_learning, prune, weighted_sum


def model(x):
    return bl.ukf_dictionary(x, n_atoms=10, steps=2)


def codes(x):
    atoms = model(x)["atoms"].values
    frames = x.values.ravel()[:4000].reshape(-1, 20)
    return x.squeeze()[:200].copy(data=bl.omp(frames, atoms).sum(axis=1))


METHODS = {
    "omp": (codes, 1),
    "contributions": (lambda x: contributions(x, model(x)), 1),
    "weighted_sum": (lambda x: weighted_sum(contributions(x, model(x)), model(x)), 1),
    "keep_learning": (lambda x: keep_learning(x, model(x))["weights"], 0),
    "prune": (lambda x: prune(model(x), keep=6)["weights"], 0),
    "ukf_dictionary": (lambda x: bl.ukf_dictionary(x, steps=5)["weights"], 0),
    "reconstruct": (lambda x: bl.reconstruct(x, bl.ukf_dictionary(x, observation="kurtosis", steps=3)), 1),
    "ksvd": (lambda x: bl.ksvd(x, n_atoms=10, sweeps=2)["atoms"], 0),
}
