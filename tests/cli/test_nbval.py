"""nbval must fail when a result moves, and only then."""

import pytest

NBVAL = ["-m", "pytest", "--nbval", "--nbval-current-env", "notebooks/toy.ipynb"]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_it_passes_with_any_thread_count_and_a_drift_within_tolerance(project, threads):
    result = project.python(*NBVAL, OMP_NUM_THREADS=threads, DRIFT="0.005")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("drift", ["0.02", "nan"])
def test_it_fails_when_a_headline_number_moves(project, drift):
    result = project.python(*NBVAL, DRIFT=drift)
    assert "1 failed" in result.stdout
    assert "MOVED variance" in result.stdout
