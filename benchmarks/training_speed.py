"""Where the speed of a sweep comes from, and how a fit grows with n. All at r = 2, d = 3.

python benchmarks/training_speed.py

Memory is read as on Linux.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from multiprocessing import get_context

import torch
from torch.func import functional_call, stack_module_state, vmap

from ratecalc.networks.architectures import ReluNetwork
from ratecalc.networks.experiment.records import Settings
from ratecalc.networks.experiment.tasks import SEEDS_PER_TASK, Task, sweep_runs
from ratecalc.networks.training.loop import batch_size, descend, step_count
from ratecalc.networks.training.stack import Stack

D = 3
SETTINGS = Settings(Fraction(2), D, 1.0, Fraction(2), "difference", False, 0, 8, (4096, 262_144))
AUTOGRAD_STEPS = 200


def task_at(n):
    return Task(SETTINGS, n, round(512 * (n / 4096) ** (3 / 7)), 0)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def stacked(task):
    """The product's steps: all seeds in one tensor, backpropagation by hand, and SOAP."""
    stack = Stack(SEEDS_PER_TASK, D, task.design.depth, task.design.width)
    stack.weights += torch.randn_like(stack.weights) * stack.trainable / stack.width**0.5
    tables, eta = torch.randn(SEEDS_PER_TASK, D + 1, task.n), torch.ones(SEEDS_PER_TASK, 1)
    descend(task.objective, stack, tables, eta, step_count(task.n), batch_size(task.n))


def autograd_step(task, ensembled):
    """The time of a step of Adam on the same networks and batch, with vmap or one by one."""
    design = task.design
    networks = [ReluNetwork(D, design.depth, design.width) for _ in range(SEEDS_PER_TASK)]
    rows = torch.randn(SEEDS_PER_TASK, batch_size(task.n), D + 1)
    together, _ = stack_module_state(networks)
    apart = [weights for network in networks for weights in network.parameters()]
    optimiser = torch.optim.Adam(together.values() if ensembled else apart)
    ensemble = vmap(lambda weights, points: functional_call(networks[0], weights, points))

    def steps(count):
        for _ in range(count):
            if ensembled:
                outputs = ensemble(together, rows[..., :D])
            else:
                outputs = torch.stack([f(x) for f, x in zip(networks, rows[..., :D], strict=True)])
            optimiser.zero_grad()
            (outputs - rows[..., D]).var(1).sum().backward()
            optimiser.step()

    steps(5)
    return seconds(steps, AUTOGRAD_STEPS) / AUTOGRAD_STEPS


def matmul_rate(side=1024):
    matrix = torch.randn(side, side)
    return 2 * side**3 / min(seconds(torch.mm, matrix, matrix) for _ in range(10))


def compare_steps():
    peak = matmul_rate()
    print(f"One core multiplies large matrices at {peak / 1e9:.0f} GFLOP/s.\n")
    print("| n | parameters | a step | with vmap | one by one | share of the matmul rate |")
    for task in map(task_at, (4096, 32_768, 262_144)):
        step = seconds(stacked, task) / step_count(task.n)
        others = [f"{autograd_step(task, ensembled) / step:.1f}x" for ensembled in (True, False)]
        # Forwards and twice backwards, each a product and a sum for each weight and point.
        useful = 6 * SEEDS_PER_TASK * task.design.parameters * batch_size(task.n)
        cells = (
            task.design.parameters,
            f"{step * 1e3:.2f} ms",
            *others,
            f"{useful / step / peak:.0%}",
        )
        print("|", " | ".join(map(str, (task.n, *cells))), "|")


def pool(processes):
    return ProcessPoolExecutor(processes, get_context("spawn"), torch.set_num_threads, (1,))


def compare_parallelism():
    tasks = [task_at(32_768)] * 4
    alone = seconds(lambda: [*map(stacked, tasks)])
    with pool(2) as processes, ThreadPoolExecutor(2) as threads:
        [*processes.map(stacked, [task_at(4096)] * 4)]  # Not timed: it starts the processes.
        times = {
            "2 processes": seconds(lambda: [*processes.map(stacked, tasks)]),
            "2 Python threads": seconds(lambda: [*threads.map(stacked, tasks)]),
        }
    torch.set_num_threads(2)
    times["2 of torch's threads"] = seconds(lambda: [*map(stacked, tasks)])
    torch.set_num_threads(1)
    print("\nSpeed against one thread:", *(f"{way} {alone / t:.2f}x;" for way, t in times.items()))


def whole_task(n):
    elapsed = seconds(sweep_runs, task_at(n))
    return elapsed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def growth():
    print(f"\n| n | parameters | {SEEDS_PER_TASK} fits, with sampling and scoring | memory |")
    for n in (10**4, 10**5, 10**6):
        with pool(1) as process:
            elapsed, memory = process.submit(whole_task, n).result()
        print(f"| {n} | {task_at(n).design.parameters} | {elapsed:.1f} s | {memory:.2f} GB |")


if __name__ == "__main__":
    torch.set_num_threads(1)
    compare_steps()
    compare_parallelism()
    growth()
