"""Render a mannequin that wears markers, analyse the video, and print the true error."""

import argparse
from pathlib import Path

from limbwise.cli.console import progress_bar
from limbwise.cli.results import print_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = Path("out/demo")
    parser.add_argument(
        "-o", "--output", type=Path, default=default, metavar="DIR", help=f"default: {default}"
    )


def run(args: argparse.Namespace) -> int:
    from limbwise.analysis.demo import VIDEO, run_demo

    with progress_bar(VIDEO) as progress:
        demo = run_demo(args.output, progress)
    print_result(demo.result)
    joints, angles = 1000 * demo.joint_error, demo.angle_error
    print(f"  True error: joints {joints:.0f} mm, angles {angles:.1f} degrees")
    return 0
