"""Run tasks on a Dask cluster. Workers read the sources themselves, and send back only the results."""

import pickle
import pkgutil
import re
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from tablekin import __version__
from tablekin.errors import TablekinError, UnavailableError, UsageError
from tablekin.index.runner import TASKS_AHEAD_A_WORKER, Runner, in_order, run_locally
from tablekin.reading.buckets import Bucket
from tablekin.reading.failures import explained, extra, first_line
from tablekin.reading.folders import Folder
from tablekin.reading.postgres import Database
from tablekin.reading.sources import Source

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "str | Client"
Result = TypeVar("Result")

SECONDS_TO_CONNECT = 10.0
# Dask restarts a worker that died, so a cluster that has lost them all is given longer than one that never had any.
SECONDS_TO_RECOVER = 30.0
# Results wait on the workers, so a long queue costs this process nothing, and it feeds workers that join later.
FEWEST_TASKS_AHEAD = 256
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")


def runner_for(cluster: "Cluster | None") -> Runner:
    """The runner for this machine, a scheduler's address or a client. It connects only once it has work to do."""
    if cluster is None:
        return run_locally
    if isinstance(cluster, str):
        if not _ADDRESS.fullmatch(cluster):
            # It is not quoted, since it may be a lake's address with a password.
            raise UsageError("Write a Dask scheduler's address as tcp://HOST:PORT or tls://HOST:PORT.")
    elif not isinstance(cluster, _distributed().Client):
        raise UsageError(
            f"cluster must be a scheduler's address or a distributed.Client, not {type(cluster).__name__}."
        )
    elif cluster.asynchronous:
        raise UsageError("cluster cannot be an asynchronous client. Give its scheduler's address instead.")
    return _ClusterRunner(cluster)


def _distributed() -> ModuleType:
    try:
        return extra("distributed", "cluster")
    except UnavailableError as error:
        raise UnavailableError(f"Cannot use Dask: {error}") from error


@dataclass(frozen=True)
class _ClusterRunner:
    cluster: Cluster

    def __call__(
        self, function: Callable[[Sequence[Source]], Result], tasks: Sequence[Sequence[Source]]
    ) -> Generator[Result, None, None]:
        with _connected(self.cluster) as client, _failures_explained():
            _await_worker(client, SECONDS_TO_CONNECT)
            _check_versions(client)
            ahead = max(TASKS_AHEAD_A_WORKER * sum(client.nthreads().values()), FEWEST_TASKS_AHEAD)
            yield from in_order(lambda sources: _Job(client, function, sources), tasks, ahead)


@contextmanager
def _connected(cluster: Cluster) -> Iterator[Any]:
    """A caller's own client is left open."""
    if not isinstance(cluster, str):
        if cluster.status != "running":
            raise UnavailableError("The Dask client is closed or has lost its scheduler. Connect a new one.")
        yield cluster
        return
    connect = _distributed().Client
    try:
        client = connect(cluster, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except Exception as error:  # what is raised depends on what listens there, and on the settings for TLS
        raise UnavailableError(
            f"Cannot reach a Dask scheduler at {cluster} ({first_line(error)}). "
            "Give the address that `dask scheduler` prints when it starts."
        ) from error
    try:
        yield client
    finally:
        client.close()


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except (CancelledError, OSError, _distributed().client.ClosedClientError) as error:
        raise UnavailableError(
            "The connection to the Dask scheduler was lost, or the work was cancelled there. Run again."
        ) from error


def _await_worker(client: Any, seconds: float) -> None:
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        address = client.scheduler.address
        raise UnavailableError(
            f"The Dask cluster at {address} has no workers. Start some with: dask worker {address}"
        ) from None


def _wrong_version(worker: str, found: object, wanted: str) -> TablekinError:
    has = f"tablekin {found}" if isinstance(found, str) else "no working tablekin"
    return TablekinError(
        f"{worker} has {has}, but this machine has {wanted}. Install the same version on every worker."
    )


def _check_versions(client: Any) -> None:
    for worker, version in client.run(pkgutil.resolve_name, "tablekin:__version__", on_error="return").items():
        # A worker that has just gone is no obstacle.
        if version != __version__ and not isinstance(version, OSError):
            raise _wrong_version(f"The Dask worker {worker}", version, __version__)


def _hindrance(source: Source) -> str | None:
    """Why this process cannot read a source as it was listed, found without reading it."""
    place, keys = source.place, [source.key + part for part in source.parts or ("",)]
    try:
        with explained():
            if isinstance(place, Folder):
                size = 0
                for key in keys:
                    with (place.path / key).open("rb") as file:
                        size += file.seek(0, 2)
                return None if size == source.size else "it has another size there"
            if isinstance(place, Bucket) and not place.one_file(keys[0]):
                return "it is missing or forbidden"
            if isinstance(place, Database):
                with place.connected():
                    pass
    except TablekinError as error:
        return str(error)
    return None


def _perform(version: str, work: bytes) -> bytes:
    """On a worker: the result, and the reason for each source, by position, that is out of the worker's reach."""
    if version != __version__:  # it joined after the others were checked
        raise _wrong_version("A Dask worker", __version__, version)
    function, sources = pickle.loads(work)
    # A bucket or database looks the same from everywhere, so one source shows whether it can be reached.
    tried = sources if isinstance(sources[0].place, Folder) else sources[:1]
    hindrances = {at: reason for at, source in enumerate(tried) if (reason := _hindrance(source))}
    # Dask can tell the size of bytes, and so manage the worker's memory.
    return pickle.dumps((function(sources), hindrances))


@dataclass(frozen=True)
class _Parcel:
    """Unpickling it does the work. So Dask handles only bytes, and its scheduler needs no tablekin."""

    work: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _perform, (__version__, self.work)


class _Job(Generic[Result]):
    def __init__(self, client: Any, function: Callable[[Sequence[Source]], Result], sources: Sequence[Source]) -> None:
        self._client, self._sources = client, sources
        parcel = pickle.dumps(_Parcel(pickle.dumps((function, sources))))
        # The parcel may hold a database's password. The key owes nothing to it, and is so long that Dask's
        # description of a failed task leaves out the arguments.
        self._future = client.submit(pickle.loads, parcel, key=f"tablekin-{uuid.uuid4().hex}")

    def cancel(self) -> None:
        self._future.release()

    def result(self) -> Result:
        answer: tuple[Result, dict[int, str]] = pickle.loads(self._fetched())
        self._future.release()
        for at, reason in answer[1].items():
            # A source that is out of reach from here as well is skipped with its reason, as without a cluster.
            if not _hindrance(source := self._sources[at]):
                raise UnavailableError(
                    f"A Dask worker cannot read {source.name!r} of {source.place.label}: {reason.rstrip('.')}. "
                    "Every worker needs the lake at the same path or address, with its own credentials."
                )
        return answer[0]

    def _fetched(self) -> bytes:
        seconds = 1
        while True:
            try:
                return bytes(self._future.result(timeout=seconds))
            except TimeoutError:
                if self._future.status == "error" and isinstance(self._future.exception(), TimeoutError):
                    raise
                # The limit also covers the transfer, so it grows until a large result fits.
                seconds *= 2 if self._future.done() else 1
                _await_worker(self._client, SECONDS_TO_RECOVER)
            except ImportError as error:
                raise _wrong_version("A Dask worker", error, __version__) from error
            except _distributed().KilledWorker as error:
                raise TablekinError(
                    f"Several Dask workers died on the task that starts with {self._sources[0].name!r}, perhaps for "
                    "lack of memory. Give them more, and run again."
                ) from error
