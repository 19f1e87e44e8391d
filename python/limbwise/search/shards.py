"""Searching several libraries as one, each wherever an executor puts it."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from limbwise.body.motion import Motion
from limbwise.capture.inputs import Example, as_motion
from limbwise.search.library import Library
from limbwise.search.queries import Match, listed
from limbwise.support.executors import outcomes


@dataclass(frozen=True)
class ShardMatch(Match):
    """A `Match` in one of several libraries."""

    #: The folder of the library that holds it.
    library: Path


def search_shards(
    shards: Iterable[str | os.PathLike[str]],
    queries: Iterable[Example],
    k: int = 10,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> list[list[ShardMatch]]:
    """`Library.search_many`, with its options, as if one library held all the shards' motions.

    An executor's workers must see the shards under the same paths. If any shard cannot be searched,
    that is an error, never a shorter answer.

    Returns
    -------
    list of lists of ShardMatch
        For each query, at most `k`, best first.
    """
    folders = dict.fromkeys(Path(shard).resolve() for shard in shards)
    motions = [as_motion(query) for query in listed(queries)]
    merged: list[list[ShardMatch]] = [[] for _ in motions]
    for folder, found in outcomes(partial(_search, motions, k, options), folders, executor):
        if isinstance(found, Exception):
            raise found
        for best, matches in zip(merged, found, strict=True):
            best += [ShardMatch(**vars(match), library=folder) for match in matches]
    return [sorted(matches, key=lambda match: match.distance)[:k] for matches in merged]


def _search(
    queries: list[Motion], k: int, options: dict[str, Any], folder: Path
) -> list[list[Match]]:
    with Library.from_folder(folder) as library:
        return library.search_many(queries, k, **options)
