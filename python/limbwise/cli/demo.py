"""Render a figure that exercises, analyse the video, and print the true error."""

import argparse
from pathlib import Path

from limbwise.cli.console import progress_bar
from limbwise.cli.results import print_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = Path("out/demo")
    parser.add_argument(
        "-o", "--output", type=Path, default=default, metavar="DIR", help=f"default: {default}"
    )
    parser.add_argument(
        "--markers",
        action="store_true",
        help="follow coloured markers on the figure, which needs no download",
    )


def run(args: argparse.Namespace) -> int:
    from limbwise.analysis.demo.run import VIDEO, run_demo

    with progress_bar(VIDEO) as progress:
        demo = run_demo(args.output, progress, args.markers)
    print_result(demo.result)
    joints, angles = 1000 * demo.joint_error, demo.angle_error
    print(f"  Mean error against the true motion: joints {joints:.0f} mm, angles {angles:.1f}°")
    return 0
