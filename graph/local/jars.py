"""Neo4j's own jars: fetched once by coordinate, checked against pinned sums, and kept in one cache per user."""

import hashlib
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event
lazy from urllib.error import HTTPError
lazy from urllib.request import urlopen

from filelock import FileLock
from platformdirs import user_cache_path
lazy from jgo.maven import MavenContext

from groundswell.graph.errors import DatabaseError
from groundswell.graph.progress import show_progress, stage

# The folder of pinned lists. Each line of one is `group:artifact:version:classifier sha256`.
PINNED_LISTS = Path(__file__).parent / "jars"
_FIXES = {
    403: "It, or a proxy, blocks this download. Ask who runs your network",
    404: "It doesn't have this file. Check its address",
    429: "It limits how much this address may download. Try again in an hour",
}


@dataclass(frozen=True)
class Jar:
    """A jar's Maven coordinates and its pinned checksum.

    Attributes:
        group: Maven's group id.
        artifact: Maven's artifact id.
        version: The exact version.
        classifier: Maven's classifier, which is empty for most jars.
        sha256: The checksum that the download must have, in hexadecimal.
    """

    group: str
    artifact: str
    version: str
    classifier: str
    sha256: str

    @property
    def file_name(self) -> str:
        """The name of the jar's file in the cache."""
        return "-".join(filter(None, [self.group, self.artifact, self.version, self.classifier])) + ".jar"


def get_cache_folder() -> Path:
    """Return the user's cache folder: `GROUNDSWELL_CACHE`, or else the platform's usual one."""
    return Path(os.environ.get("GROUNDSWELL_CACHE") or user_cache_path("groundswell")).resolve()


def fetch(listing: Path, cancelled: Event | None = None) -> list[Path]:
    """Return the paths of the jars in a pinned list, after downloading those that the cache lacks.

    Args:
        listing: A file with a line of `group:artifact:version:classifier sha256` for each jar.
        cancelled: Once this is set, no further download begins.

    Raises:
        DatabaseError: A download failed, or has the wrong checksum.
    """
    jars = [Jar(*line.replace(" ", ":").split(":")) for line in listing.read_text().splitlines()]
    folder = get_cache_folder() / "jars"
    paths = [folder / jar.file_name for jar in jars]
    if not all(path.exists() for path in paths):
        folder.mkdir(parents=True, exist_ok=True)
        with stage("download", f"Downloading Neo4j ({listing.stem}) into {folder}, once"), FileLock(folder / "lock"):
            # Another command may have downloaded some while this one waited for the lock.
            missing = [jar for jar in jars if not (folder / jar.file_name).exists()]
            _download(missing, folder, cancelled or Event())
    return paths


def _download(jars: list[Jar], folder: Path, cancelled: Event) -> None:
    mirror = os.environ.get("GROUNDSWELL_MAVEN_MIRROR")
    # jgo writes in place, so a jar enters the cache only after its sum is checked.
    with tempfile.TemporaryDirectory(dir=folder) as scratch, show_progress("Neo4j", len(jars)) as advance:
        repositories = {"mirror": mirror.rstrip("/")} if mirror else None
        maven = MavenContext(repo_cache=Path(scratch), local_repos=[], remote_repos=repositories, timeout=60)

        def download(jar: Jar) -> None:
            if cancelled.is_set():
                raise DatabaseError("The download of Neo4j was cancelled.")
            try:
                path = maven.project(jar.group, jar.artifact).at_version(jar.version).artifact(jar.classifier).resolve()
            except (OSError, RuntimeError, ValueError) as error:
                cause = _explain_failure(next(iter(maven.remote_repos.values())), jar)
                raise DatabaseError(
                    f"Could not download Neo4j ({jar.artifact}). {cause}, set GROUNDSWELL_MAVEN_MIRROR to another "
                    "Maven mirror, or use --no-db."
                ) from error
            if hashlib.sha256(path.read_bytes()).hexdigest() != jar.sha256:
                raise DatabaseError(
                    f"The download of {jar.file_name} has the wrong checksum and was discarded. Try again."
                )
            path.replace(folder / jar.file_name)
            advance(1)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(download, jars))


def _explain_failure(repository: str, jar: Jar) -> str:
    """Ask for a jar once more, since jgo doesn't pass on the server's answer. Return the cause and the first fix."""
    name = jar.file_name.removeprefix(f"{jar.group}-")
    try:
        urlopen("/".join([repository, *jar.group.split("."), jar.artifact, jar.version, name]), timeout=10).close()
    except HTTPError as answer:
        return f"The server answered {answer.code}. {_FIXES.get(answer.code, 'Try again later')}"
    except OSError, ValueError:
        return "Check the network"
    return "Try again"
