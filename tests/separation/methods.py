"""The separation paper's methods and baselines, for test_contract.py."""

from xarray import DataArray

import bearinglab as bl
from bearinglab import separation

METHODS = {
    "unembed": (lambda x: separation.unembed(separation.embed(x, window=8)), 1),
    "default_window": (lambda x: DataArray(separation.default_window(x), attrs=x.attrs), 0),
    "false_neighbours": (lambda x: separation.false_neighbours(separation.with_noise(x, snr=0).head(time=500)), 0),
    "bic_curve": (separation.bic_curve, 0),
    "regroup": (lambda x: separation.regroup(bl.tssa(x, rank=4), groups=[[1, 2, 3, 4]])["sources"], 1),
    "similarity": (lambda x: separation.similarity(bl.bandpass(x, band=(2000, 4000)), x), 0),
    "with_gaps": (lambda x: separation.with_gaps(x, share=0.2), 1),
    "with_noise": (lambda x: separation.with_noise(x, snr=80), 1),
    "embed": (lambda x: bl.separation.embed(x, window=8), 1),
    "tssa": (lambda x: bl.tssa(x, n_sources=2, rank=6)["sources"], 1),
    "matrix ssa": (lambda x: bl.tssa(x, rank=4, solver="ssa")["terms"], 1),
    "count_sources": (bl.count_sources, 0),
    "separate_faults": (bl.separate_faults, 1),
    "fast_ica": (bl.fast_ica, 0),
    "emd_ica": (lambda x: bl.emd_ica(x)["sources"], 0),
}
