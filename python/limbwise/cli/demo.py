"""Render a figure that exercises, analyse the video, and print the true error."""

import argparse
from pathlib import Path

from limbwise.cli.console import plain, progress_bar
from limbwise.cli.results import print_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="default: out/demo, or samples with --samples",
    )
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument(
        "--markers",
        action="store_true",
        help="follow coloured markers on the figure, which needs no download",
    )
    kinds.add_argument(
        "--samples", action="store_true", help="only render the videos that the tutorials use"
    )


def run(args: argparse.Namespace) -> int:
    import limbwise.formats.video  # noqa: F401  (It names the extra to install.)
    from limbwise.analysis.demo.run import VIDEO, run_demo
    from limbwise.analysis.demo.samples import write_samples

    if args.samples:
        folder = args.output or Path("samples")
        with progress_bar(str(folder)) as progress:
            videos = write_samples(folder, progress)
        print(plain(f"Wrote {len(videos)} videos in {folder}"))
        return 0
    with progress_bar(VIDEO) as progress:
        demo = run_demo(args.output or Path("out/demo"), progress, args.markers)
    print_result(demo.result)
    joints, angles = 1000 * demo.joint_error, demo.angle_error
    print(f"  Mean error against the true motion: joints {joints:.0f} mm, angles {angles:.1f}°")
    return 0
