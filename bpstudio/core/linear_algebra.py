"""Solving with symmetric matrices.

NumPy alone: SciPy is slow to import, and brings a second BLAS with threads of its own.
"""

import numpy as np

from bpstudio.arrays import Floats

_BLOCK = 48
NEGLIGIBLE = 1e-13  # of the largest eigenvalue, at unit diagonal: no more than rounding error


def solve_definite(
    matrix: Floats, vector: Floats, shift: float = 0.0, least_pivot: float = 0.0
) -> Floats | None:
    """Solve (matrix + shift·I) x = vector, or return None unless that is positive definite.

    None too if a pivot is under `least_pivot` times its diagonal entry.
    """
    if shift:
        matrix = matrix.copy()
        matrix.flat[:: len(matrix) + 1] += shift
    try:
        lower = np.linalg.cholesky(matrix).astype(float, copy=False)
        pivots = lower.diagonal()
        if least_pivot and not (pivots**2 / matrix.diagonal()).min(initial=1) > least_pivot:
            return None
        if len(vector) <= _BLOCK:  # one call costs less than two
            return np.linalg.solve(matrix, vector).astype(float, copy=False)
        halfway = _substitute(lower, vector)
        return _substitute(lower.T[::-1, ::-1], halfway[::-1])[::-1]
    except np.linalg.LinAlgError:
        return None


def _substitute(lower: Floats, vector: Floats) -> Floats:
    """Solve a triangular system in small blocks, since NumPy has only a general solver."""
    x = vector.copy()
    for start in range(0, len(x), _BLOCK):
        part = slice(start, start + _BLOCK)
        x[part] = np.linalg.solve(lower[part, part], x[part] - lower[part, :start] @ x[:start])
    return x


def solve_regular(matrix: Floats, vector: Floats) -> Floats | None:
    """Solve matrix x = vector, or return None unless it is definite and far from singular."""
    return solve_definite(matrix, vector, least_pivot=1e-9)


def solve_least_norm(matrix: Floats, vector: Floats) -> Floats:
    """Solve matrix x = vector, by the pseudo-inverse if the matrix is singular."""
    solution = solve_regular(matrix, vector)
    if solution is not None:
        return solution
    inverse, null = generalised_inverse(matrix)
    solution = inverse @ (vector - null @ (null.T @ vector))
    return solution - null @ (null.T @ solution)


def generalised_inverse(matrix: Floats) -> tuple[Floats, Floats]:
    """Return an inverse on the matrix's range, and orthonormal columns for its null space."""
    # At unit diagonal, so that the rank does not depend on each weight's units.
    sizes = np.sqrt(np.abs(matrix.diagonal()))
    sizes[sizes < 1e-100] = 1
    values, vectors = np.linalg.eigh(matrix / np.outer(sizes, sizes))
    vectors /= sizes[:, None]
    kept = np.abs(values) > NEGLIGIBLE * np.abs(values).max(initial=0)
    inverse = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T
    return inverse, np.linalg.qr(vectors[:, ~kept]).Q


def without_rounding(matrix: Floats) -> Floats:
    """Make a matrix exactly symmetric for display, with 0 where only rounding error is left."""
    matrix, sizes = matrix / 2 + matrix.T / 2, np.sqrt(np.abs(matrix.diagonal()))
    return np.where(np.abs(matrix) < NEGLIGIBLE * np.outer(sizes, sizes), 0.0, matrix)
