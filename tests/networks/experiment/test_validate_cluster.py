"""Where, and in which order, tasks run makes no difference."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import pytest

pytest.importorskip("torch")

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import ratecalc
from ratecalc.networks.dependencies import versions
from ratecalc.networks.experiment.folders import RunFolder
from ratecalc.networks.training.hinges import HINGES
from ratecalc.networks.training.loop import descend
from ratecalc.networks.training.objectives import OBJECTIVES
from ratecalc.networks.training.stack import Stack

ROOT = Path(__file__).parents[3]
SMALL = {"r": 2, "d": 1, "seeds": 4, "sizes": [32, 64], "progress": False}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback: a client of it, and the workers by name."""
    tmp_path = tmp_path_factory.mktemp("cluster")
    distributed = pytest.importorskip("distributed")
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    file = tmp_path / "scheduler.json"

    def start(program, *arguments):
        command = [sys.executable, "-m", "dask", program, f"--scheduler-file={file}", *local]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        process = subprocess.Popen([*command, *arguments], cwd=tmp_path, env=environment)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        start("scheduler", "--port=0")
        workers = {n: start("worker", "--no-nanny", "--nthreads=2", f"--name={n}") for n in "ab"}
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
            yield client, workers


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_result(cluster, tmp_path, monkeypatch):
    client, workers = cluster
    monkeypatch.setattr("ratecalc.networks.experiment.schedule._CANDIDATES", (32, 64, 128))
    store = RunFolder.store_fit

    def kill_at_the_first_fit(*arguments):
        workers["a"].kill()
        store(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "store_fit", kill_at_the_first_fit)
        patch.setattr(
            "ratecalc.networks.experiment.tasks.train", None
        )  # Nothing may train in this process.
        remote = ratecalc.validate(**SMALL, scheduler=client.scheduler.address, out=tmp_path / "a")
    assert workers["a"].wait() != 0
    assert remote == ratecalc.validate(**SMALL, jobs=1, out=tmp_path / "b")

    address, out = client.scheduler.address, tmp_path / "c"
    with pytest.raises(ratecalc.InputError, match="`device='cuda:99'` needs a GPU"):
        ratecalc.validate(**SMALL, scheduler=address, device="cuda:99", out=out)
    monkeypatch.setitem(versions(), "ratecalc", "99")
    with pytest.raises(ratecalc.InputError, match="a worker has ratecalc"):
        ratecalc.validate(**SMALL, scheduler=address, out=out)
    assert not list(out.glob("trials/*"))


def sweep_of(target, out, **where):
    return ratecalc.validate(**SMALL, target=target, depth=1, width=2, out=out, **where)


def failing_elsewhere(fail):
    """A target that works in this process alone."""
    here = os.getpid()
    return lambda points: points[:, 0] if os.getpid() == here else fail()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fail", "message"),
    [
        (Path("absent.npy").read_bytes, "a file is missing on a worker .*absent.npy"),
        (Path().read_bytes, r"a task failed on a worker \((IsADirectory|Permission)Error"),
        (lambda: torch.empty(2**60), "on a worker: ran out of memory; use fewer processes"),
        (lambda: bytearray(2**62), "on a worker: ran out of memory; use fewer processes"),
        (lambda: torch.ones(2) @ torch.ones(3), r"a task failed on a worker \(RuntimeError"),
    ],
)
def test_an_error_on_a_worker_is_reported_as_what_it_is(fail, message, cluster, tmp_path):
    with pytest.raises(ratecalc.InputError, match=message):
        sweep_of(failing_elsewhere(fail), tmp_path, scheduler=cluster[0].scheduler.address)


@pytest.fixture
def unimportable_target(tmp_path, monkeypatch):
    """A function from a module that other processes can't find."""
    (tmp_path / "only_here.py").write_text("def g(points): return points[:, 0]")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        target = import_module("only_here").g
    yield target
    del sys.modules["only_here"]


@pytest.mark.slow
def test_a_target_that_cannot_travel_is_named(cluster, unimportable_target, tmp_path):
    lock, scheduler = threading.Lock(), cluster[0].scheduler.address
    with pytest.raises(ratecalc.InputError, match=r"a worker can't import .*'only_here'"):
        sweep_of(unimportable_target, tmp_path / "a", scheduler=scheduler)
    with pytest.raises(ratecalc.InputError, match=r"in another process .*'only_here'"):
        sweep_of(unimportable_target, tmp_path / "a", jobs=2)
    for where in ({"scheduler": scheduler}, {"jobs": 2}):
        with pytest.raises(ratecalc.InputError, match=r"in another process .*_thread.lock"):
            sweep_of(lambda points: lock and points[:, 0], tmp_path / "b", **where)


@pytest.mark.slow
def test_another_torch_on_a_worker_draws_one_warning(cluster, tmp_path, monkeypatch, caplog):
    scheduler, theirs = cluster[0].scheduler.address, versions()["torch"]
    sweep_of("x", tmp_path / "a", scheduler=scheduler)
    assert "a worker has" not in caplog.text
    monkeypatch.setitem(versions(), "torch", "0.1")
    sweep_of("x", tmp_path / "b", scheduler=scheduler)
    assert caplog.text.count(f"a worker has torch {theirs}, not 0.1 as here") == 1


@pytest.mark.slow
def test_the_order_of_tasks_makes_no_difference(tmp_path, monkeypatch, brief_training):
    forwards = ratecalc.validate(**SMALL, jobs=1, out=tmp_path / "a")
    monkeypatch.setattr(
        "ratecalc.sweeps.workers._in_local_processes", lambda _, calls: [c() for c in calls[::-1]]
    )
    assert forwards == ratecalc.validate(**SMALL, jobs=2, out=tmp_path / "b")


@pytest.mark.slow
def test_a_missing_scheduler_gpu_or_package_is_named(run, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ratecalc.sweeps.cluster._CONNECT_SECONDS", 0.2)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    line = "validate --r 2 --d 3"
    assert "--device cuda needs a GPU" in run(f"{line} --device cuda", status=2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        for bad in (address, address.replace("tcp", "nonsense"), "tcp://127.0.0.1:port", "''"):
            assert "address of a running dask" in run(f"{line} --scheduler {bad}", status=2)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install distributed" in run(f"{line} --scheduler {address}", status=2)
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("objective", [*OBJECTIVES.values(), *HINGES.values()])
def test_no_training_step_mixes_devices(objective, brief_training, monkeypatch):
    # torch's "meta" device stands in for a GPU: it has shapes and no values.
    devices = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            tensors = [t for t in tree_leaves([args, kwargs]) if torch.is_tensor(t) and t.ndim]
            devices.append({tensor.device.type for tensor in tensors})
            return operation(*args, **kwargs or {})

    monkeypatch.setattr("ratecalc.networks.training.loop._STEPS_BETWEEN_REVIVALS", 2)
    stack = Stack(4, 3 * objective.network.points_per_copy, 2, 4)
    tables, eta = torch.empty(2, 4, 64).to("meta"), torch.ones(2, 1).to("meta")
    stack.move_to("meta")
    with Watch():
        descend(objective, stack, tables, eta, 6, 64)
    assert devices.count({"meta"}) > 100
    assert {"cpu", "meta"} not in devices
