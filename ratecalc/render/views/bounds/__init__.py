"""Views of a user's own bound: `balance`, `invert`, `compare`, `derive` and `catalogue`."""
