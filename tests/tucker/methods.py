"""The Tucker paper's methods, for test_contract.py."""

import bearinglab as bl


def fit(x):
    return bl.lrantd(bl.spectrogram_tensor(x, power=1, segments=2), ranks=(2, 2, 1))


METHODS = {
    "spectrogram_tensor": (lambda x: bl.spectrogram_tensor(x, segments=2), 0.5),
    "lrantd": (lambda x: fit(x)["spectral"], 0),
    "telling_pattern": (lambda x: bl.telling_pattern(fit(x)), 1),
    "fused_spectrum": (lambda x: bl.fused_spectrum(fit(x)), 1),
}
