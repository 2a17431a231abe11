"""Peers that take too long to run by default. Each fills a standardised table."""

import warnings

import numpy as np

from stsrgl.problem import Array

_WINDOW = 24
_WINDOWS_WANTED = 500  # a short table's windows overlap more, or it would get too little training


def dynamic_factors(readings: Array) -> Array:
    """statsmodels' DynamicFactorMQ: up to six factors, AR(1) residuals, 20 EM rounds."""
    from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

    factors = min(6, max(1, readings.shape[1] // 5))
    model = DynamicFactorMQ(readings, factors=factors, idiosyncratic_ar1=True, standardize=False)
    with warnings.catch_warnings(action="ignore"):  # it has not converged, by design
        smoothed = model.smooth(model.fit_em(maxiter=20, return_params=True), return_ssm=True)
    return (model["design"] @ smoothed.smoothed_state).T


def saits(readings: Array) -> Array:
    """PyPOTS' SAITS: two layers of width 128, windows of 24 steps, 50 epochs."""
    import torch
    from pypots.imputation import SAITS

    torch.manual_seed(0)
    steps, sensors = readings.shape
    stride = np.clip(steps // _WINDOWS_WANTED, 1, _WINDOW // 4)
    firsts = np.unique([*range(0, steps - _WINDOW, stride), steps - _WINDOW])
    rows = firsts[:, None] + np.arange(_WINDOW)
    sizes = {"n_layers": 2, "d_model": 128, "n_heads": 4, "d_k": 32, "d_v": 32, "d_ffn": 128}
    model = SAITS(_WINDOW, sensors, **sizes, epochs=50, verbose=False)
    model.fit({"X": readings[rows]})
    total = np.zeros_like(readings)
    np.add.at(total, rows, model.impute({"X": readings[rows]}))
    return total / np.bincount(rows.ravel())[:, None]


SLOW_PEERS = {"DynamicFactorMQ": dynamic_factors, "SAITS": saits}
