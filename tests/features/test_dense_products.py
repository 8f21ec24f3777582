"""The quick routes to products and components give what the plain ones do. All rows here are generated."""

import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from tsvm_harness.core.features import Features
from tsvm_harness.features.components import leading_components


@given(st.integers(0, 400), st.sampled_from([0, 1, 300]), st.sampled_from([(), (2,), (40,)]))
def test_products_do_not_depend_on_how_the_rows_are_cut(rows, dense, columns):
    rng = np.random.default_rng(rows)
    X = rng.standard_normal((rows, 3 + dense), np.float32)
    features = Features(sp.csr_array(X[:, :3]), X[:, 3:])
    weights, values, factors = (
        rng.standard_normal(shape, np.float32) for shape in [(3 + dense, *columns), (rows, *columns), 3 + dense]
    )
    np.testing.assert_allclose(features @ weights, X @ weights, atol=1e-3)
    np.testing.assert_allclose(features.transposed_times(values), X.T @ values, atol=1e-3)
    np.testing.assert_allclose(features.squares_times(factors), X**2 @ factors, atol=1e-3)


@given(st.integers(1, 8))
def test_more_components_than_the_rank_keep_all_inner_products(rank):
    rng = np.random.default_rng(rank)
    X = rng.standard_normal((60, rank)) @ rng.standard_normal((rank, 30))
    components = leading_components(Features.of(X), 12, rng)
    np.testing.assert_allclose(components @ components.T, X @ X.T, atol=1e-2)
