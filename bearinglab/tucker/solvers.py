"""The nonnegative step (section 3.1.3), and tensorly's plain decomposition to compare it with."""

import numpy as np
from scipy.linalg import qr

from bearinglab.tucker.compression import Tucker

TINY = 1e-9  # entries stay above zero, from where a multiplicative update could never bring them back
SWEEPS, MOST_SWEEPS = 20, 200
PROGRESS = 5e-4  # the share of the error that a sweep past SWEEPS must remove for the fit to go on
CORE_UPDATES = 5  # in each sweep: they cost little, and converge more slowly than HALS
START_FRAMES = 1024  # the start is fitted to about this many frames
START_SWEEPS = 60
JITTER = 0.05  # the share of the start that is drawn at random


def fit_compressed(
    target: Tucker, ranks: tuple[int, ...], *, seed: int, sweeps: int | None
) -> tuple[Tucker, list[float]]:
    """Eq. 8: a nonnegative Tucker form of a compressed tensor of norm 1, and the error after each sweep."""
    core, factors = _start(target, ranks, np.random.default_rng(seed))
    # Updates need the long factors only through these small products.
    grams = [_inner(factor, factor) for factor in factors]
    crosses = [_inner(factor, basis) for factor, basis in zip(factors, target.factors, strict=True)]
    errors = []
    for sweep in range(1, (sweeps or MOST_SWEEPS) + 1):
        for mode in (1, 0, 2):
            factor, basis, unfolded = factors[mode], target.factors[mode], _unfold(core, mode)
            y_v = (unfolded @ _unfold(target.core, mode, crosses).T).astype(np.float32) @ basis
            v_v = (unfolded @ _unfold(core, mode, grams).T).astype(np.float32)
            _hals(factor, y_v, v_v)
            # The core holds all of the size, or that of an idle component could drift out of float32's range.
            core.swapaxes(mode, 2)[...] *= _normalise(factor)
            grams[mode], crosses[mode] = _inner(factor, factor), _inner(factor, basis)
        projected = _multiply(target.core, crosses)
        numerator = np.maximum(projected, TINY**2)
        for _ in range(CORE_UPDATES):
            core *= numerator / _multiply(core, grams)  # Eq. 15
        np.maximum(core, TINY * core.max(), out=core)
        # |Y - fit|² = |Y|² - 2 <Y, fit> + |fit|², where |Y| = 1 includes all that the compression left out.
        errors.append(max(1 - np.vdot(core, 2 * projected - _multiply(core, grams)), 0) ** 0.5)
        if sweeps is None and sweep >= SWEEPS and errors[-2] - errors[-1] <= PROGRESS * errors[-1]:
            break
    return Tucker(core, factors), errors


def fit_tensorly(
    tensor: np.ndarray, ranks: tuple[int, ...], *, seed: int, sweeps: int | None
) -> tuple[Tucker, list[float]]:
    """Eq. 5: the plain decomposition of a stored (freq, time, slice) tensor, whose values must be near 1."""
    from tensorly.decomposition import non_negative_tucker_hals

    (core, factors), errors = non_negative_tucker_hals(
        tensor, list(ranks), n_iter_max=sweeps or SWEEPS, init="random", random_state=seed, tol=0, return_errors=True
    )
    return Tucker(core, [factor.T for factor in factors]), errors


def _hals(factor: np.ndarray, y_v: np.ndarray, v_v: np.ndarray) -> None:
    """Update each component of `factor` in turn, with the others held still."""
    sizes = v_v.diagonal().tolist()
    least = TINY * max(sizes)  # a component that the core does not use stays as it is
    for component, wanted, overlaps, size in zip(factor, y_v, v_v, sizes, strict=True):
        if size > least:
            # Eq. 12. The paper's eq. 13 clips the step instead, so that no entry could ever fall.
            np.maximum(component + (wanted - np.dot(overlaps, factor)) / size, TINY, out=component)


def _solve(y_v: np.ndarray, v_v: np.ndarray) -> np.ndarray:
    """One factor from nothing, given the other: least squares, clipped, and then put right by HALS."""
    factor = np.maximum(np.linalg.pinv(v_v, rtol=1e-3, hermitian=True) @ y_v, 0)
    for _ in range(3):
        _hals(factor, y_v, v_v)
    return factor


def _start(target: Tucker, ranks: tuple[int, ...], rng: np.random.Generator) -> Tucker:
    """A first fit, made of two matrix factorisations. The paper's random start often ends in a poor minimum."""
    spectral_basis, temporal_basis, segmental_basis = target.factors
    # Neighbouring slices are much alike, so each group starts as a run of them.
    slices = segmental_basis.shape[1]
    members = (np.arange(slices) * ranks[2] // slices == np.arange(ranks[2])[:, None]).astype(np.float32)
    means = members / members.sum(axis=1, keepdims=True) @ segmental_basis.T
    # The envelope at each frequency in each group, as a mix of the temporal basis, gives the patterns.
    envelopes = spectral_basis.T @ (target.core @ means.T).transpose(2, 0, 1)
    spectra, temporal = _factorise(envelopes.reshape(-1, len(temporal_basis)), temporal_basis, ranks[1], rng)
    # The spectrum of each pattern in each group gives the profiles, and what links the two is the core.
    spectra = spectra.reshape(ranks[1] * ranks[2], -1)
    links, spectral = _factorise(np.eye(len(spectra), dtype=np.float32), spectra, ranks[0], rng)
    core = links.reshape(ranks).astype(float)
    return Tucker(core + JITTER**2 * core.max() * rng.random(ranks), [spectral, temporal, members])


def _factorise(mixing: np.ndarray, basis: np.ndarray, rank: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Nonnegative `weights`, and `parts` of norm 1, such that `weights.T @ parts` is near `mixing @ basis`."""
    sample = np.ascontiguousarray(basis[:, :: 1 + basis.shape[1] // START_FRAMES])
    if np.mean(sample**2) < 0.1 * np.mean(basis**2):  # the sample missed a brief event that holds most of the energy
        sample = basis
    size = np.abs(mixing).max() * np.abs(sample).max()
    # Pivoting picks the strongest row, then the row that it explains least, and so on.
    pivots = qr(np.linalg.qr(sample.T, mode="r") @ mixing.T, mode="r", pivoting=True)[1]
    parts = np.maximum(mixing[np.resize(pivots, rank)] @ sample / size, 0)
    parts += JITTER * parts.mean() * rng.random(parts.shape, np.float32)
    mixing = mixing / size
    weights = _solve(parts @ sample.T @ mixing.T, parts @ parts.T)
    for _ in range(START_SWEEPS):
        _hals(parts, weights @ mixing @ sample, weights @ weights.T)
        _hals(weights, parts @ sample.T @ mixing.T, parts @ parts.T)
    parts = np.maximum(_solve(weights @ mixing @ basis, weights @ weights.T), TINY)
    return [weights * _normalise(parts)[:, None] * size, parts]


def _normalise(factor: np.ndarray) -> np.ndarray:
    """Scale each component of `factor` to norm 1, in place, and return the norms that they had."""
    norms = np.sqrt(np.vecdot(factor, factor))
    factor /= norms[:, None]
    return norms


def _inner(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.vecdot(rows[:, None], others).astype(float)


def _multiply(core: np.ndarray, matrices: list[np.ndarray]) -> np.ndarray:
    """`core` multiplied along each of its three modes by a matrix."""
    partial = matrices[1] @ core @ matrices[2].T
    return (matrices[0] @ partial.reshape(len(core), -1)).reshape(-1, *partial.shape[1:])


def _unfold(core: np.ndarray, mode: int, matrices: list[np.ndarray] | None = None) -> np.ndarray:
    """`core` as a matrix with a row for each index of `mode`, after multiplying its other modes by `matrices`."""
    second, third = (mode + 1) % 3, (mode + 2) % 3
    core = core.transpose(mode, second, third)
    if matrices:
        core = matrices[second] @ core @ matrices[third].T
    return core.reshape(len(core), -1)
