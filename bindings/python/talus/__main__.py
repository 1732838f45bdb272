"""The talus command: the program itself, and --scheduler for cook and bake."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Sequence

from talus import _core
from talus._options import FLAGS


def _split(command: str, words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sources, and the options."""
    sources: list[str] = []
    options: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            sources += remaining
        elif not word.startswith("--"):
            sources.append(word)
        elif word.partition("=")[0] == "--for":
            name = word.partition("=")[2] or next(remaining, "")
            options += [f"--for={name}", next(remaining, "")]
        else:
            options.append(
                word if word in FLAGS[command] or "=" in word else f"{word}={next(remaining, '')}"
            )
    return sources, options


def _show_progress(stage: str, done: float) -> None:
    print(f"{stage}: {done:.0%}", end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)


def _run_on_cluster(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("talus", allow_abbrev=False)
    parser.add_argument("command", choices=["cook", "bake"])
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--scheduler", required=True, metavar="ADDRESS", help="of a Dask cluster")
    parser.add_argument("--shards", type=int, help="the number of tasks")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--quiet", action="store_true")
    own, rest = parser.parse_known_args(words)
    sources, options = _split(own.command, rest)
    try:
        from distributed import Client

        from talus.distributed import run_on_cluster
    except ImportError as error:
        raise _core.Error(f'--scheduler needs Dask\'s package "distributed": {error}.') from error
    try:
        client = Client(own.scheduler, timeout=5)
    except (OSError, ValueError) as error:
        raise _core.Error(f"{own.scheduler}: no Dask scheduler answers there: {error}.") from error

    with client:
        progress = None if own.quiet else _show_progress
        summary = run_on_cluster(
            client, own.command, sources, own.output, options, own.shards, progress
        )
    if own.json:
        print(json.dumps(summary))
    for key, value in summary.items():
        if key == "warnings" or (key == "notes" and not own.quiet and not own.json):
            sys.stderr.writelines(f"{key[:-1]}: {text}\n" for text in value)
        elif not own.quiet and not own.json:
            print(f"{key.replace('_', ' '):24}{value}")
    return 0


def main() -> int:
    words = sys.argv[1:]
    if not any(word.partition("=")[0] == "--scheduler" for word in words):
        # The program handles Ctrl-C itself; Python's handler would never get to run.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        return _core.main([os.fsencode(word) for word in words])
    try:
        return _run_on_cluster(words)
    except (_core.Error, OSError, ValueError) as error:
        print(f"talus: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        print("talus: stopped on request; run the same command again to go on", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
