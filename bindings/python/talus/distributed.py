"""Cooking and baking on an existing Dask cluster.

Each shard is a task, and so is the merge. Every worker must have this version of talus, and see the
sources and the output's folder at the same paths as the caller.
"""

import os
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from distributed import Client, as_completed

from talus._core import Error, frame_for_shards, version
from talus._jobs import (
    PathLike,
    Progress,
    Source,
    Summary,
    as_arguments,
    listed,
    run_arguments,
    settings_of,
)

__all__ = ["bake", "cook"]

# More shards than threads, so that they end together and a lost one is little work.
_SHARDS_PER_THREAD = 4


def _check_workers(client: Client, sources: Sequence[str], folder: Path) -> None:
    token = folder / uuid.uuid4().hex
    paths = [str(token), *(source for source in sources if os.path.exists(source))]

    # Defined here so that it is sent whole, and runs even where talus is not installed.
    def look() -> tuple[str, list[str]]:
        unseen = [path for path in paths if not os.path.exists(path)]
        try:
            import talus
        except ImportError as error:
            return f"none ({error})", unseen
        return talus.__version__, unseen

    token.touch()
    try:
        answers = client.run(look)
    finally:
        token.unlink()
    if not answers:
        raise Error("the Dask cluster has no workers. Start some first.")
    for worker, (found, unseen) in answers.items():
        if found != version:
            raise Error(
                f"worker {worker}: has talus {found}, and this is {version}. "
                "Install the same everywhere."
            )
        if unseen:
            path = folder if unseen[-1] == str(token) else unseen[-1]
            raise Error(
                f"worker {worker}: cannot see {path}. "
                "Use a disk that every worker has at the same path."
            )


def _for_workers(name: str) -> str:
    return os.path.abspath(name) if os.path.exists(name) else name


def _frame_option(
    command: str, sources: Sequence[str], output: str, arguments: Sequence[str]
) -> list[str]:
    """What the output's name adds to the options. Raises if the job could not write it."""
    frames = [text.removeprefix("--frame=") for text in arguments if text.startswith("--frame=")]
    given = frames[-1] if frames else ""
    needed = frame_for_shards(
        command, [*map(os.fsencode, sources)], os.fsencode(output), given, "--force" in arguments
    )
    return [f"--frame={needed}"] if needed and not given else []


def run_on_cluster(
    client: Client,
    command: str,
    sources: Sequence[str],
    output: PathLike,
    arguments: Sequence[str],
    shards: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Runs `command`, with options as the command line has them."""
    for refused in ("--shard", "--dry-run", "--gzip"):
        if any(argument.partition("=")[0] == refused for argument in arguments):
            raise ValueError(f"{refused} cannot be used on a cluster; for gzip, export the archive")
    target = Path(output).absolute()
    # Path drops the slash that marks a folder.
    name = str(target) + (os.sep if os.fspath(output).endswith(os.sep) else "")
    arguments = [*arguments, *_frame_option(command, sources, name, arguments)]
    # Finished shards stay here until the merge, so running again resumes.
    folder = target.with_name(target.name + ".talus-shards")
    sources = [_for_workers(source) for source in sources]
    arguments = [
        f"--for={_for_workers(text.removeprefix('--for='))}" if text.startswith("--for=") else text
        for text in arguments
    ]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        _check_workers(client, sources, folder)
    except Error:
        if not any(folder.iterdir()):
            folder.rmdir()
        raise

    count = shards or _SHARDS_PER_THREAD * sum(client.nthreads().values())
    threads = [] if any(text.startswith("--threads") for text in arguments) else ["--threads=1"]
    paths = [str(folder / f"{index}-of-{count}.talus") for index in range(1, count + 1)]
    tasks = [
        client.submit(
            run_arguments,
            [
                command,
                *arguments,
                *threads,
                f"--shard={index}/{count}",
                f"--output={path}",
                "--",
                *sources,
            ],
            key=f"talus-{command}-{uuid.uuid4().hex}",
        )
        for index, path in enumerate(paths, 1)
    ]
    remarks: Summary = {"notes": [], "warnings": []}
    try:
        for done, (_, summary) in enumerate(as_completed(tasks, with_results=True), 1):
            for kind, texts in remarks.items():
                texts += [text for text in summary[kind] if text not in texts]
            if progress:
                progress("shards", done / count)
    finally:
        # Otherwise a worker lost later would have its finished shards run again.
        client.cancel(tasks)

    force = ["--force"] if "--force" in arguments else []
    merge = ["merge", *force, f"--output={name}", "--", *paths]
    merged: Summary = client.submit(run_arguments, merge, pure=False).result()
    shutil.rmtree(folder)
    return merged | {kind: texts + merged[kind] for kind, texts in remarks.items()}


def _run(
    client: Client,
    command: str,
    sources: PathLike | Source | Sequence[PathLike | Source],
    output: PathLike,
    options: dict[str, Any],
) -> Summary:
    paths: list[str] = []
    settings: list[str] = []
    for source in listed(sources):
        path = source.path if isinstance(source, Source) else source
        if not isinstance(path, str | os.PathLike):
            raise TypeError("on a cluster, sources must be paths that the workers can read")
        paths.append(os.fspath(path))
        settings += settings_of(source, path)
    shards, progress = options.pop("shards", None), options.pop("progress", None)
    return run_on_cluster(
        client, command, paths, output, as_arguments(command, options) + settings, shards, progress
    )


def cook(
    client: Client,
    sources: PathLike | Source | Sequence[PathLike | Source],
    output: PathLike,
    **options: Any,
) -> Summary:
    """As talus.cook, with the same tiles. `shards` sets the number of tasks."""
    return _run(client, "cook", sources, output, options)


def bake(
    client: Client,
    sources: PathLike | Source | Sequence[PathLike | Source],
    output: PathLike,
    **options: Any,
) -> Summary:
    """As talus.bake, with the same tiles. `shards` sets the number of tasks."""
    return _run(client, "bake", sources, output, options)
