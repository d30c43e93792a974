"""Times the default sweep against a plain PyTorch loop that does the same fits on the same cores.

python benchmarks/sweep_speed.py [--jobs 2] [--seed 0]

The plain loop trains one nn.Sequential at a time in each process, from PyTorch's default start:
Adam, 12,000 steps of 256 sampled pairs, and a learning rate of 0.01 with cosine decay. It gets
the sweep's samples, standardised, and the sweep's depths and widths. Memory is read as on Linux.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import torch
from joblib import Parallel, delayed

from ratecalc.networks import DifferenceNetwork
from ratecalc.networks.experiment.folders import RunFolder
from ratecalc.networks.experiment.runner import calibration_tasks, sweep_tasks
from ratecalc.networks.experiment.schedule import SizeSchedule
from ratecalc.networks.experiment.targets import noisy_sample
from ratecalc.networks.experiment.tasks import Task, excess_risk, isolated, target_of
from ratecalc.networks.training.loop import undo_standardising
from ratecalc.sweeps.streams import Purpose

STEPS, PAIRS, LEARNING_RATE = 12_000, 256, 0.01


class PlainFit(NamedTuple):
    n: int
    excess_risk: float
    cpu_seconds: float


def plain_fit(task: Task, seed: int, data: Purpose) -> PlainFit:
    start = time.process_time()
    with isolated():
        target = target_of(task.settings)
        points, labels = noisy_sample(target, task.n, task.stream(data, seed))
        table = torch.column_stack([points, labels])
        means, scales = table.mean(0), table.std(0)
        table = (table - means) / scales

        torch.manual_seed(seed)
        network = DifferenceNetwork.from_design(task.design, task.settings.d, task.settings.B)
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
        decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
        with torch.enable_grad():
            for _ in range(STEPS):
                rows = table[torch.randint(task.n, (2 * PAIRS,))]
                first, second = (rows[:, -1] - network.score(rows[:, :-1])).chunk(2)
                optimiser.zero_grad()
                (first - second).square().mean().backward()
                optimiser.step()
                decay.step()
        undo_standardising(network, means, scales)
        risk = excess_risk(task, target, network, seed)
    return PlainFit(task.n, risk, time.process_time() - start)


def plain_loop(tasks: list[Task], data: Purpose, jobs: int) -> tuple[float, list[PlainFit]]:
    start = time.perf_counter()
    fits = Parallel(jobs)(delayed(plain_fit)(t, seed, data) for t in tasks for seed in t.seeds)
    return time.perf_counter() - start, fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as out:
        command = f"-m ratecalc validate --r 2 --d 3 --seed {options.seed} --jobs {options.jobs}"
        start = time.perf_counter()
        subprocess.run([sys.executable, *command.split(), "--out", out], check=True)
        seconds = time.perf_counter() - start
        result = RunFolder(Path(out)).read()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds, largest = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9
    processes = options.jobs + 1
    print(f"\nsweep, start-up and calibration included: {seconds:.0f} s, CPU {cpu_seconds:.0f} s")
    print(f"memory: {processes} processes of at most {largest:.2f} GB each", flush=True)

    schedule = SizeSchedule(result.settings, float(result.prediction.size_power))
    calibrating, trials = plain_loop(calibration_tasks(schedule), Purpose.CALIBRATION, options.jobs)
    tasks = sweep_tasks(schedule, schedule.points(result.calibration.W))
    sweeping, fits = plain_loop(tasks, Purpose.TRAINING, options.jobs)
    for wall, done in ((calibrating + sweeping, trials + fits), (sweeping, fits)):
        cpu = sum(fit.cpu_seconds for fit in done)
        print(
            f"plain loop, {len(done)} fits ({'without' if done is fits else 'with'} calibration): "
            f"{wall:.0f} s, {wall / seconds:.1f}x; CPU {cpu:.0f} s, {cpu / cpu_seconds:.1f}x"
        )

    print("\n| n | risk / oracle, sweep | plain loop | plain loop's best seed |")
    print("| --- " * 4 + "|")
    for point in result.curve:
        ratios = [fit.excess_risk / point.oracle_risk for fit in fits if fit.n == point.n]
        cells = point.oracle_ratio, geometric_mean(ratios), min(ratios)
        print(f"| {point.n} |", " | ".join(f"{cell:.2f}" for cell in cells), "|")


if __name__ == "__main__":
    main()
