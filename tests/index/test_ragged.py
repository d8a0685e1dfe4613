import numpy as np
import pytest

from tablekin.index.ragged import run_bounds, sort_with_order


@pytest.mark.parametrize("size", [0, 1, 2, 5000])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 50), (0, 2**64), (2**63, 2**63 + 50)])
def test_sorting_agrees_with_numpy(size, low, high):
    keys = np.random.default_rng(0).integers(low, high, size, np.uint64)
    ordered, order = sort_with_order(keys)
    assert order.tolist() == np.argsort(keys, kind="stable").tolist()
    assert ordered.tolist() == sorted(keys.tolist())
    assert np.diff(run_bounds(ordered)).tolist() == np.unique(keys, return_counts=True)[1].tolist()
