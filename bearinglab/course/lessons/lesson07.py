"""The separation paper."""

import numpy as np
from xarray import DataArray

import bearinglab as bl
from bearinglab.course.exercise import Question, Task


def embedding(x: np.ndarray, K: int, delay: int) -> np.ndarray:
    starts = range(0, len(x) - K + 1, delay)
    return np.array([x[start : start + K] for start in starts])


def average_antidiagonals(matrix: np.ndarray) -> np.ndarray:
    rows, K = matrix.shape
    total, copies = np.zeros(rows + K - 1), np.zeros(rows + K - 1)
    for j, row in enumerate(matrix):  # row j holds samples j to j + K - 1
        total[j : j + K] += row
        copies[j : j + K] += 1
    return total / copies


def gradient_of_A(X: np.ndarray, W: np.ndarray, A: np.ndarray, B: np.ndarray, C: np.ndarray) -> np.ndarray:
    fit = np.einsum("ir,jr,kr->ijk", A, B, C)
    return np.einsum("ijk,jr,kr->ir", W * (fit - X), B, C)


def _chord() -> DataArray:
    t = np.arange(2000) / 6000
    tones = sum(size * np.sin(2 * np.pi * f * t) for size, f in ((2, 130), (1, 470), (0.5, 1210)))
    return bl.signal(tones + np.random.default_rng(0).normal(0, 0.7, t.size), fs=6000)


def _summed(matrix: np.ndarray) -> np.ndarray:
    return np.bincount(np.indices(matrix.shape).sum(axis=0).ravel(), matrix.ravel())


def _gappy_fits(rng: np.random.Generator) -> list[tuple[np.ndarray, ...]]:
    sizes = [((2, 4, 3), 2), ((3, 6, 5), 4), ((4, 9, 7), 3)]
    return [
        (rng.normal(size=shape), 1.0 * (rng.random(shape) > 0.3), *(rng.normal(size=(n, rank)) for n in shape))
        for shape, rank in sizes
    ]


EXERCISES = [
    Question(
        solution=3,
        given=_chord,
        mistakes={
            "That is the number of terms above the floor. How many does one tone need?": 6,
            "One more pair stands above the floor, though it is weaker.": 2,
            "The level stretch on the right is the noise, which is no tone.": 4,
        },
        hints=[
            "Noise makes a floor of nearly equal terms. Count those above it.",
            "Each row of a tone's matrix is a mix of a sine and a cosine.",
        ],
        explanation="Six terms stand above the floor, in three pairs. Each pair is the sine and cosine of one tone.",
    ),
    Task(
        solution=embedding,
        trials=lambda rng: [(rng.normal(size=n), K, delay) for n, K, delay in ((6, 3, 1), (20, 4, 2), (50, 8, 3))],
        mistakes={
            "The last window, which ends on the last sample, is missing.": (
                lambda x, K, delay: embedding(x[:-1], K, delay)
            ),
            "The windows should be the rows, not the columns.": lambda x, K, delay: embedding(x, K, delay).T,
            "You left out the delay. Each row starts that many samples after the one above.": (
                lambda x, K, delay: embedding(x, K, 1)
            ),
            "The delay lies between the rows. Within a row the samples are neighbours.": (
                lambda x, K, delay: embedding(x, (K - 1) * delay + 1, 1)[:, ::delay]
            ),
        },
        hints=[
            "Row j is the slice of K samples that starts at j * delay.",
            "The last start that fits is len(x) - K, and range stops one short of its end.",
        ],
        explanation="One channel has become K, each a shifted copy. A longer delay makes fewer rows, and less work.",
    ),
    Task(
        solution=average_antidiagonals,
        trials=lambda rng: [(rng.normal(size=shape),) for shape in ((3, 2), (4, 4), (5, 9), (30, 7))],
        mistakes={
            "You summed each anti-diagonal. Divide by the number of its entries.": _summed,
            "The anti-diagonals near the corners are shorter. Divide each by its own length.": (
                lambda matrix: _summed(matrix) / matrix.shape[1]
            ),
            "You averaged the diagonals. On an anti-diagonal, row plus column is constant.": (
                lambda matrix: average_antidiagonals(matrix[::-1])
            ),
            "The signal is backwards. Sample 0 is the top left entry.": (
                lambda matrix: average_antidiagonals(matrix)[::-1]
            ),
            "You read one copy of each sample. In a fit the copies differ, so average them all.": (
                lambda matrix: np.append(matrix[0], matrix[1:, -1])
            ),
        },
        hints=[
            "Entry [j, k] is a copy of sample j + k. So the signal has rows + columns - 1 samples.",
            "Keep two arrays of that length. Add each entry to one, and 1 to the other, at j + k. Then divide.",
        ],
        explanation="Of all signals, this is the one whose embedding is nearest to the matrix, by least squares.",
    ),
    Task(
        solution=gradient_of_A,
        trials=_gappy_fits,
        mistakes={
            "You left out W, so the missing entries count as data.": (
                lambda X, W, A, B, C: gradient_of_A(X, np.ones_like(W), A, B, C)
            ),
            "W must multiply the whole difference. On X alone, it pulls the fit to zero in the gaps.": (
                lambda X, W, A, B, C: gradient_of_A(W * X, np.ones_like(W), A, B, C)
            ),
            "That points downhill, and the gradient points uphill. E is the fit less X.": (
                lambda X, W, A, B, C: -gradient_of_A(X, W, A, B, C)
            ),
            "Twice too large. The half in front of the loss cancels the 2 from the square.": (
                lambda X, W, A, B, C: 2 * gradient_of_A(X, W, A, B, C)
            ),
        },
        hints=[
            'The fit is np.einsum("ir,jr,kr->ijk", A, B, C). Make E from it, as in section 2.',
            "Eq. 8 multiplies E, B and C, sums over j and k, and keeps i and r. That is one more np.einsum.",
        ],
        explanation="Where W is 0, so is E: a missing entry pulls on no factor, whatever stands in its place.",
    ),
]
