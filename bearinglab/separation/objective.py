"""The weighted loss of CP-WOPT and its gradient (eq. 6-10), without forming the tensor.

A slice is constant along its anti-diagonals, so multiplying it by a vector is a correlation, which an FFT does.
Factors are held one term to a row: `a` is (rank, segments), `b` is (rank, rows) and `c` is (rank, window).
"""

import numpy as np

from bearinglab.separation.embedding import Layout

Factors = tuple[np.ndarray, np.ndarray, np.ndarray]


class Objective:
    """½‖W∗(X − [[A, B, C]])‖² for the tensor X of `samples`, where W is 0 on those that are NaN and 1 elsewhere.

    It works at the precision of the samples, which the factors should share.
    """

    def __init__(self, samples: np.ndarray, layout: Layout) -> None:
        self.layout, self.precision = layout, samples.dtype
        segments = layout.cut(samples)
        missing, known = np.isnan(segments), np.nan_to_num(segments)
        self.energy = float((known**2 @ layout.copies()).sum())  # ‖Y‖²
        self.spectra = layout.lag_spectra(known)
        self.gap_spectra = layout.lag_spectra(missing.astype(self.precision)) if missing.any() else None

    def __call__(self, factors: Factors) -> tuple[float, Factors]:
        """Eq. 7 multiplied out, ½‖Y‖² − ⟨Y, Z⟩ + ½‖Z‖², and its gradient with respect to each factor (eq. 8-10)."""
        a, b, c = factors
        blocks = [self._products(self.spectra, (a[some], b[some], c[some])) for some in self.layout.blocks(len(a))]
        data = [np.concatenate(parts) for parts in zip(*blocks, strict=True)]  # Y₍₁₎(B⊙C), and so on
        aa, bb, cc = a @ a.T, b @ b.T, c @ c.T
        model = (bb * cc) @ a, (aa * cc) @ b, (aa * bb) @ c  # Z₍₁₎(B⊙C), and so on, if nothing is missing
        if self.gap_spectra is not None:
            self._leave_out_gaps(self.gap_spectra, factors, model)
        loss = self.energy / 2 + np.sum(a * (model[0] / 2 - data[0]), dtype=float)
        return float(loss), (model[0] - data[0], model[1] - data[1], model[2] - data[2])

    def _products(self, spectra: np.ndarray, factors: Factors) -> Factors:
        """For each mode, the tensor whose segments have these `spectra`, times the factors of the other two modes."""
        layout, (a, b, c) = self.layout, factors
        b_lines, c_lines = layout.row_spectra(b).conj(), layout.lag_spectra(c).conj()
        mixed = (a @ spectra.view(a.dtype)).view(spectra.dtype)
        # Parseval's theorem. Each line stands for two frequencies, but for those at 0 and at half the rate.
        both = b_lines * c_lines
        both[:, 1 : (layout.n_fft + 1) // 2] *= 2
        for_a = both.view(a.dtype) @ spectra.conj().view(a.dtype).T / layout.n_fft
        return for_a, layout.along_rows(mixed * c_lines), layout.along_lags(mixed * b_lines)

    def _leave_out_gaps(self, gap_spectra: np.ndarray, factors: Factors, model: Factors) -> None:
        """The model's square is a sum over pairs of terms, each a term itself, and 1 − W is the tensor of a signal."""
        rank = len(factors[0])
        pairs, picks = np.array(np.triu_indices(rank)), np.eye(rank, dtype=self.precision)
        for some in self.layout.blocks(pairs.shape[1], least=rank):
            first, second = pairs[:, some]
            a, b, c = (factor[first] * factor[second] for factor in factors)
            to_first, to_second = picks[:, first], picks[:, second] * (first != second)
            for total, factor, product in zip(model, factors, self._products(gap_spectra, (a, b, c)), strict=True):
                total -= to_first @ (product * factor[second]) + to_second @ (product * factor[first])
