"""The separation paper's methods and baselines, for test_contract.py."""

import bearinglab as bl

METHODS = {
    "embed": (lambda x: bl.separation.embed(x, window=8), 1),
    "tssa": (lambda x: bl.tssa(x, n_sources=2, rank=6)["sources"], 1),
    "matrix ssa": (lambda x: bl.tssa(x, rank=4, solver="ssa")["terms"], 1),
    "count_sources": (bl.count_sources, 0),
    "separate_faults": (bl.separate_faults, 1),
    "fast_ica": (bl.fast_ica, 0),
    "emd_ica": (lambda x: bl.emd_ica(x)["sources"], 0),
}
