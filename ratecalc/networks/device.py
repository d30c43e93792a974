"""Where torch computes, and in which state. torch itself is imported only on use."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ratecalc.errors import InputError, in_one_line

_TURN = threading.RLock()
# On the processor, and inside CUDA's libraries, torch raises a plain RuntimeError for these.
_NO_MEMORY = re.compile("DefaultCPUAllocator|bad.alloc")
_NO_GPU_MEMORY = re.compile("CUDA.* out of memory|_ALLOC_FAILED")


@contextmanager
def isolated(to_save_memory: str = "close other programs") -> Iterator[None]:
    """torch on one thread of the processor, without gradients or autocast, whatever the caller set.

    The thread count is shared by the process, so callers take turns. The default dtype and the
    random generator are shared too, and are never touched: code in here names its dtypes, and
    draws from numpy streams. Running out of memory is reported with the advice given.
    """
    import torch

    with _TURN, ExitStack() as state:
        state.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        state.enter_context(torch.inference_mode(False))
        state.enter_context(torch.no_grad())
        for kind in ("cpu", "cuda"):
            state.enter_context(torch.autocast(kind, enabled=False))
        # A default device is a mode that slows every operation, so set one only over the caller's.
        if torch.overrides.has_torch_function((None,)):
            state.enter_context(torch.device("cpu"))
        try:
            yield
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, torch.cuda.OutOfMemoryError) or _NO_GPU_MEMORY.search(str(error)):
                raise InputError(
                    f"the GPU ran out of memory; use `device='cpu'`, or {to_save_memory}"
                ) from error
            if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
                raise InputError(f"ran out of memory; {to_save_memory}") from error
            raise


def read_device(device: str) -> str:
    if not re.fullmatch("cpu|cuda(:(0|[1-9][0-9]?))?", str(device)):
        raise InputError(f"`device` must be cpu, cuda or cuda:INDEX, not {str(device)[:40]!r}")
    return str(device)


def require_device(device: str) -> None:
    """Refuse a device that torch can't compute on. Call it in the process that will train."""
    import torch

    if device == "cpu":
        return
    found = torch.cuda.device_count()
    if (torch.device(device).index or 0) >= found:
        cause = "finds" if torch.backends.cuda.is_built() else "was built without CUDA, and finds"
        raise InputError(
            f"`device='{device}'` needs a GPU, but torch {torch.__version__} {cause} "
            f"{found or 'none'}; use `device='cpu'`"
        )
    # A GPU is counted even if its driver is too old, or torch has no kernels for it.
    try:
        with isolated("close other programs on it, or use fewer `jobs`"):
            square = torch.eye(2, dtype=torch.float32, device=device)
            torch.linalg.eigh(square @ square).eigenvalues.cpu()
    except InputError:
        raise
    except Exception as error:  # CUDA's failures to start share no narrower class.
        raise InputError(
            f"`device='{device}'`: torch {torch.__version__} finds the GPU, "
            f"but can't compute on it ({in_one_line(error)}); "
            "check that this torch suits the GPU and its driver, or use `device='cpu'`"
        ) from error
