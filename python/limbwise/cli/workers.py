"""Arguments that say where a batch runs."""

import argparse
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from limbwise._core import InputError
from limbwise.cli.process import set_up_process
from limbwise.support.checks import check_number
from limbwise.support.extras import needs
from limbwise.support.runtime import threads

_SECONDS_TO_CONNECT = 10


def add_workers(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--jobs", type=int, default=1, metavar="N", help="processes to use here (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


@contextmanager
def executor_of(args: argparse.Namespace) -> Iterator[Executor | None]:
    """None for this very process."""
    check_number("--jobs", args.jobs, 1, 1024, whole=True)
    if args.scheduler is not None:
        with _cluster(args.scheduler) as executor:
            yield executor
    elif args.jobs > 1:
        with _processes(args.jobs) as executor:
            yield executor
    else:
        yield None


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    share = max(threads() // count, 1)
    with ProcessPoolExecutor(count, get_context("spawn"), set_up_process, (share,)) as executor:
        yield executor


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    with needs("dask", "--scheduler"):
        from distributed import Client

    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    # Not pure: a file may have changed since the cluster last read it.
    with client, client.get_executor(pure=False) as executor:
        yield executor
