"""Write a video's or a file's motion as BVH, glTF, TRC, MOT, C3D, CSV, MP4, .npz or for OpenSim."""

import argparse
import sys
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise.body.angles import clinical_angles
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import applying_to
from limbwise.cli.console import plain, progress_bar
from limbwise.cli.footage_view import view_shown_by
from limbwise.cli.loading import load_input, report_rate_of
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.formats.gltf.character import Character, check_onto
from limbwise.formats.kinds import is_video, source_of
from limbwise.formats.labels import LIMB_JOINTS
from limbwise.formats.motion_file import SUFFIXES, check_choices, suffix_to_write, write_motion
from limbwise.formats.opensim import folder as opensim
from limbwise.formats.opensim.mot import has_pelvis_tilt
from limbwise.measures import measure
from limbwise.measures.activities import activities
from limbwise.support.extras import require_installed
from limbwise.support.files import read_toml, require_file
from limbwise.support.outputs import claim_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="IN", help="a video, motion or keypoints")
    add("output", type=Path, metavar="OUT", help=f"a file that ends in {', '.join(SUFFIXES)}")
    add("--replace", action="store_true", help="overwrite OUT if it exists")
    add("--rate", type=float, metavar="N", help="resample to N frames a second")
    add("--seen-only", action="store_true", help="write inferred positions as missing")
    add(
        "--rigid",
        action="store_true",
        help="BVH and glTF: rotations alone, at some cost in accuracy",
    )
    add = parser.add_argument_group("your own character").add_argument
    add("--onto", type=Path, metavar="CHARACTER", help="animate this rigged .glb or .vrm file")
    add("--bones", type=Path, metavar="FILE", help='its bones, as TOML: left_knee = "Bone.012"')
    video = parser.add_argument_group("MP4")
    shown = video.add_mutually_exclusive_group().add_argument
    shown("--footage", type=Path, metavar="VIDEO", help="draw over it (default: IN, if a video)")
    shown("--no-video", action="store_true", help="draw the figure alone")
    which = "which of several views the footage is, from 1 (default: by its name)"
    video.add_argument("--footage-view", type=int, metavar="N", help=which)
    add_input_options(parser)


def _check(args: argparse.Namespace, suffix: str, footage: Path | None) -> None:
    """Before a video is analysed, which may take minutes."""
    output = args.output
    inputs = [source_of(args.input), args.footage, args.config, args.calibration, args.joint_map]
    check_choices(suffix, args.rate, args.rigid, footage)
    if args.footage_view is not None and not footage:
        raise InputError("--footage-view needs --footage")
    if args.no_video and suffix != ".mp4":
        raise InputError(f"--no-video is for .mp4, and {suffix} never holds any")
    # An export may be all that is left of a recording, so even our own stay unless the user says.
    if suffix == opensim.SUFFIX:
        opensim.outputs_in(output, inputs).check()
    else:
        others = [args.skeleton, args.static, args.onto, args.bones]
        claim_file(output, "convert", [*inputs, *others], lambda _: True)
    if output.exists() and not args.replace:
        kind = "footage" if suffix == ".mp4" else "a recording"
        raise InputError(f"{output} exists, and may be {kind}; name another file or add --replace")
    if suffix != ".mp4":
        return
    require_installed("video", "MP4 files", "av", "cv2")
    if args.footage:
        require_file(args.footage)


def _notes(motion: Motion, suffix: str, args: argparse.Namespace) -> list[str]:
    """What a user of the file should know, and would not see in it."""
    notes = []
    if args.onto:
        unseen = np.mean(body_status(motion)[:, : len(LIMB_JOINTS)] < Status.SEEN)
        note = f"A character cannot mark inferred or missing joints ({unseen:.0%} of the limbs')."
        return [note] if unseen >= 0.01 else []
    if motion.assumed_height not in (None, args.height) and suffix not in (".mp4", ".npz"):
        notes.append(f"Lengths rest on an assumed height of {motion.assumed_height:g} m.")
    share = np.mean(motion.status == Status.INFERRED)
    if suffix in (".trc", opensim.SUFFIX) and share and not args.seen_only:
        notes.append(
            f"TRC cannot mark inferred positions ({max(share, 0.01):.0%} of all);"
            " --seen-only leaves them out."
        )
    if suffix == ".mot":
        notes.append("The signs are those of Rajagopal's model; gait2392's knees have the other.")
    if suffix in (".mot", opensim.SUFFIX) and not has_pelvis_tilt(clinical_angles(motion)):
        notes.append("Pelvis tilt and hip flexion include the bend of the spine.")
    return notes


def _rates(
    path: Path, options: InputOptions, footage: Path | None
) -> tuple[InputOptions, float | None]:
    """The input's options and the footage's rate. --fps is a file's own, if the file needs it."""
    if not footage or (fps := options.settings.files.fps) is None:
        return options, None
    if is_video(path):
        return options, fps
    if "files.fps" in applying_to(path, options).given():
        return options, None
    return options.only(options.given().keys() - {"files.fps"}), fps


def run(args: argparse.Namespace) -> int:
    suffix = suffix_to_write(args.output)
    footage = args.footage
    if suffix == ".mp4" and is_video(args.input) and not (footage or args.no_video):
        footage = args.input
    bones = read_toml(args.bones) if args.bones else None
    check_onto(args.output, args.onto, bones, args.rigid)
    _check(args, suffix, footage)
    if args.onto:
        Character(args.onto, bones)  # A fault in it shows now, and not after a video's analysis.
    options, fps = _rates(args.input, input_options_of(args), footage)
    view = footage and view_shown_by(footage, source_of(args.input), args.footage_view, fps)
    _, motion = load_input(args.input, options)
    with progress_bar(args.output.name) as progress:
        choices = {name: getattr(args, name) for name in ("rate", "seen_only", "rigid", "replace")}
        choices |= {"onto": args.onto, "bones": bones, "footage_view": view}
        choices["activities"] = activities(measure(motion)) if suffix == ".mp4" else None
        write_motion(motion, args.output, footage=footage, fps=fps, progress=progress, **choices)
    if footage and footage != args.input:
        report_rate_of(footage, fps)
    duration = motion.duration
    if view:
        from limbwise.formats.video.footage import filmed_by

        drawn = filmed_by(motion, view)
        duration = drawn.end - drawn.start
    print(plain(f"Wrote {args.output}: {duration:.1f} s"))
    for note in _notes(motion, suffix, args):
        print(f"limbwise: {note}", file=sys.stderr)
    return 0
