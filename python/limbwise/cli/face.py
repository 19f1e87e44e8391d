"""Find the head pose, landmarks and expression in a 3D face scan."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path

from limbwise.cli.console import plain
from limbwise.cli.pictures import picture_of
from limbwise.cli.settings import config_of
from limbwise.faces import Face, analyze_face, read_scan, write_scan
from limbwise.faces.files import check_output
from limbwise.faces.options import FaceOptions
from limbwise.support.files import reading
from limbwise.support.outputs import output_file


def _intrinsics(text: str) -> tuple[float, ...]:
    try:
        fx, fy, cx, cy = map(float, text.replace(",", " ").split())
    except ValueError:
        raise argparse.ArgumentTypeError("must be four numbers, such as 600,600,320,240") from None
    return fx, fy, cx, cy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scan", type=Path, metavar="SCAN", help="OBJ, PLY, STL, OFF, VERT, XYZ or a depth image")
    add("--json", action="store_true", help="print everything, with the landmarks, as JSON")
    add("--picture", type=Path, metavar="FILE", help="draw landmarks, curvature and regions")
    add("--cleaned", type=Path, metavar="FILE", help="write the scan without spikes and holes")
    add("--neutral", type=Path, metavar="SCAN", help="the same person at rest: shows what moved")
    add("--intrinsics", type=_intrinsics, metavar="FX,FY,CX,CY", help="a depth image's camera")
    add("--config", type=Path, metavar="FILE", help="settings as TOML, under [face]")


def _analyze(
    path: Path, args: argparse.Namespace, options: FaceOptions, neutral: Face | None = None
) -> Face:
    with reading(path):
        return analyze_face(read_scan(path, args.intrinsics), neutral=neutral, options=options)


def _lines(face: Face) -> list[str]:
    shares = sorted(face.probabilities.items(), key=lambda item: -item[1])
    likely = ", ".join(f"{name} {share:.0%}" for name, share in shares if share > 0.02)
    if face.expression == "unsure":
        hint = "" if face.deformation else "; a scan at rest, given with --neutral, can settle it"
        likely = f"unsure ({likely}){hint}"
    lines = [
        f"Expression: {likely or 'unknown, since the scan lacks the mouth or the brows'}",
        f"Head: yaw {face.yaw:.1f}, pitch {face.pitch:.1f}, roll {face.roll:.1f} degrees",
        "Nose tip: " + ", ".join(f"{value:.5g}" for value in face.nose),
        f"Landmarks: {face.seen.sum()} seen, {(~face.seen).sum()} inferred",
        f"Cleaned: {len(face.spikes)} spikes, {face.holes_filled} holes",
    ]
    if face.deformation:
        lines.append("Moved, in the neutral scan's unit:")
        parts = face.deformation.parts.items()
        lines += [f"  {part.replace('_', ' ')}: {distance:.3g}" for part, distance in parts]
    return lines


def run(args: argparse.Namespace) -> int:
    options = config_of(args, ["face"]).face
    inputs = args.scan, args.neutral, args.config
    with ExitStack() as outputs:  # If either file cannot be made, neither appears.
        if args.cleaned:
            check_output(args.cleaned)
            cleaned = outputs.enter_context(output_file(args.cleaned, "face", inputs))
        picture = outputs.enter_context(picture_of(args, "face", inputs))
        neutral = _analyze(args.neutral, args, options) if args.neutral else None
        face = _analyze(args.scan, args, options, neutral)
        if args.cleaned:
            check_output(args.cleaned, face.cleaned)
            write_scan(face.cleaned, cleaned)
        if picture:
            from limbwise.faces.picture import save_face

            save_face(face, picture, plain(args.scan.name))
    if args.json:
        print(json.dumps(face.summary(), indent=2))
    else:
        print("\n  ".join([plain(args.scan), *_lines(face)]))
    return 0
