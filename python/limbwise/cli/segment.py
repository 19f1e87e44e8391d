"""Cut people out of fixed-camera video: masks, tracked boxes and an overlay."""

import argparse
from dataclasses import replace
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.segmenting import finder_for
from limbwise.capture.options import DetectOptions
from limbwise.cli.console import plain, progress_bar
from limbwise.cli.detector import add_detector
from limbwise.cli.loading import report_rate_of
from limbwise.cli.settings import config_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="VIDEO", help="a video, or a folder of numbered pictures")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="folder for the results")
    add("--truth", type=Path, metavar="DIR", help="numbered ground-truth masks, to print scores")
    add("--first", type=int, metavar="N", help="number of the video's first frame (default: 0)")
    add("--causal", action="store_true", help="use only earlier frames, as on a live camera")
    add("--no-overlay", action="store_true", help="write no overlay.mp4, which is the slowest part")
    add("--models", metavar="DIR", help="folder with the BlazePose models (default: fetch once)")
    add_detector(parser)
    add("--config", type=Path, metavar="FILE", help="settings as TOML, in [segment] and [detect]")


def run(args: argparse.Namespace) -> int:
    from limbwise.segmentation.outputs import SegmentJob, write_segmentation

    settings = config_of(args, ["segment", "detect"])
    detect = replace(settings.detect, models=args.models) if args.models else settings.detect
    built_in = None if detect == DetectOptions() else detect
    if built_in and args.detector:
        raise InputError("--models and [detect] are for BlazePose, not for a detector of your own")
    job = SegmentJob(
        source=args.input,
        folder=args.output,
        options=settings.segment,
        finder=finder_for(settings.segment, args.detector or built_in),
        causal=args.causal,
        overlay=not args.no_overlay,
        truth=args.truth,
        first=args.first,
    )
    with progress_bar(args.input.name) as progress:
        summary = write_segmentation(job, progress)
    report_rate_of(args.input)
    lines = [f"{args.input}: {summary['frames']} frames, {summary['tracks']} tracks"]
    if moves := summary["camera_moves"]:
        frames = f"{moves[0][0]} to {moves[-1][1]}"
        lines.append(f"  The camera moves in frames {frames}, so masks there may be poor or empty.")
    for name, value in summary.get("scores", {}).items():
        lines.append(f"  {name}: {'undefined' if value is None else f'{value:.4f}'}")
    lines.append(f"  Results: {args.output}")
    print("\n".join(map(plain, lines)))
    return 0
