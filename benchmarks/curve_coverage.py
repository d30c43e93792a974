"""How far the forecasts of `fit --curve` are from the truth, on tables whose source is known.

python benchmarks/curve_coverage.py [--tables 40] [--rows 1000] [--noise 1] [--seed 1000]

The tables are scikit-learn's make_friedman1, with 5 columns. The true floor is twice the noise's
variance. The truth of a forecast is the mean risk of models trained on that many fresh rows.
"""

import argparse
from statistics import fmean, quantiles

from joblib import Parallel, delayed
from sklearn.datasets import make_friedman1

import ratecalc
from ratecalc.networks import PairwiseRanker

TEST_ROWS, MODELS = 50_000, 4


def trend(rows, noise, seed):
    X, y = make_friedman1(rows, 5, noise=noise, random_state=seed)
    table = {"y": y} | {f"x{index}": column for index, column in enumerate(X.T)}
    return ratecalc.fit(table, "y", curve=True, seed=seed, progress=False).curve.trend


def risk_with(rows, noise, seed):
    X, y = make_friedman1(rows + TEST_ROWS, 5, noise=noise, random_state=10**6 + seed)
    model = PairwiseRanker(random_state=seed).fit(X[:rows], y[:rows])
    return 2 * (y[rows:] - model.predict(X[rows:])).var()


def report(name, truth, estimates):
    low, typical, high = quantiles((each.value for each in estimates), n=4)
    print(f"| {name} | {truth:.3g} | {typical:.3g} | {low:.3g} to {high:.3g} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--noise", type=float, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1000, help="that of the first table")
    options = parser.parse_args()

    run = Parallel(options.jobs)
    seeds = range(options.seed, options.seed + options.tables)
    trends = run(delayed(trend)(options.rows, options.noise, seed) for seed in seeds)
    trends = [each for each in trends if each]
    print("| | truth | median estimate | quartiles |")
    report("floor", 2 * options.noise**2, [each.floor for each in trends])
    for forecasts in zip(*(each.forecasts for each in trends), strict=True):
        n = forecasts[0].n
        truth = fmean(run(delayed(risk_with)(n, options.noise, s) for s in range(MODELS)))
        report(f"risk at {n:,} rows", truth, [each.error for each in forecasts])


if __name__ == "__main__":
    main()
