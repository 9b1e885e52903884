"""Prices options with a kernel from a file: two params and two results."""

from pathlib import Path

import ewise
import numpy as np
from scipy.stats import norm

price = ewise.load(Path(__file__).with_suffix(".ew")).price

random = np.random.default_rng(0)
spot, strike = random.uniform(50, 150, (2, 100_000))
years, rate, volatility = random.uniform(0.1, 5, 100_000), 0.03, 0.25
call, put = price(spot, strike, years, rate=rate, volatility=volatility)

d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * years) / (volatility * np.sqrt(years))
discounted = strike * np.exp(-rate * years)
expected = spot * norm.cdf(d1) - discounted * norm.cdf(d1 - volatility * np.sqrt(years))
np.testing.assert_allclose(call, expected, rtol=1e-10)
np.testing.assert_allclose(call - put, spot - discounted, atol=1e-11)  # put-call parity
print(f"mean call {call.mean():.2f}, mean put {put.mean():.2f}")
