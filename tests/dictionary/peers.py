"""The same training, built from scikit-learn and filterpy: shared by the tests and the benchmark."""

import numpy as np
from filterpy.kalman import MerweScaledSigmaPoints, UnscentedKalmanFilter
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage, signal
from sklearn.linear_model import orthogonal_mp_gram


def sklearn_codes(frames, atoms, sparsity=5):
    return orthogonal_mp_gram(atoms @ atoms.T, atoms @ frames.T, n_nonzero_coefs=sparsity).T


def filterpy_estimates(mean, covariance, move, observe, observations, process_noise, noise, **sigma):
    """The mean after each observation, and the last covariance."""
    points = MerweScaledSigmaPoints(len(mean), **sigma)
    ukf = UnscentedKalmanFilter(
        dim_x=len(mean), dim_z=len(noise), dt=1, hx=observe, fx=lambda state, dt: move(state), points=points
    )
    ukf.x, ukf.P, ukf.Q, ukf.R = mean.copy(), covariance.copy(), process_noise, noise
    means = []
    for observed in observations:
        ukf.predict()
        ukf.sigmas_f = points.sigma_points(ukf.x, ukf.P)  # older versions leave the process noise out of these
        ukf.update(np.atleast_1d(observed))
        means.append(ukf.x.copy())
    return np.array(means), ukf.P


def negentropy(rebuilt):
    n_lines = len(rebuilt) // 16
    power = np.abs(fft.rfft(np.abs(signal.hilbert(rebuilt)) ** 2)[1:n_lines]) ** 2
    share = power / ndimage.uniform_filter1d(power, n_lines // 2 | 1)
    share /= share.mean()
    return np.mean(share * np.log(share))


def kurtosis(rebuilt):
    power = (rebuilt - rebuilt.mean()) ** 2
    return np.mean(power**2) / power.mean() ** 2


def plain_contributions(samples, atoms):
    length = atoms.shape[1]
    frames = sliding_window_view(np.pad((samples - samples.mean()) / samples.std(), length - 1), length)
    both_ways = [
        [np.convolve(code, atom, "valid") for code, atom in zip(sklearn_codes(frames, way).T, way, strict=True)]
        for way in (atoms, atoms[:, ::-1])
    ]
    return np.mean(both_ways, axis=0) / length


def plain_weights(parts, start, observation=negentropy, steps=30):
    """The weights after each step, with the default settings."""
    targets = observation(start @ parts) + 0.1 * np.arange(1, steps + 1)
    noises = 0.01 * np.eye(len(start)), 0.01 * np.eye(1)

    def observe(weights):
        return np.array([observation(weights @ parts)])

    return filterpy_estimates(start, noises[0], np.copy, observe, targets, *noises, alpha=1e-3, beta=2, kappa=0)[0]
