"""Where the cameras of several views stood: a plan from above, and a table."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from limbwise.body.camera import Camera
from limbwise.body.curves import mean_known
from limbwise.body.motion import Motion
from limbwise.capture.view_inputs import Contribution
from limbwise.report.table import Cell, Row, section
from limbwise.support.arrays import Floats
from limbwise.support.formatting import degrees, number, seconds, stretch

#: The plan's width, greatest height and free edge, and the length of a camera's wedge, in pixels.
_WIDTH, _HEIGHT, _EDGE, _WEDGE = 400, 320, 30, 60
_LEAST_EXTENT = 2.0  # metres
_SLACK = 0.002  # seconds, since the cursor's times are rounded
_MAX_TILES = 40
_MAX_POINTS = 1000
_COLUMNS = (
    *(Cell("view", "text"), Cell("angle"), Cell("distance", "optional")),
    *(Cell("height", "optional"), Cell("clock starts"), Cell("joined")),
)
_REMARKS = {
    "joined": "",
    "too close": "adds little",
    "moved": "a camera was moved",
    "unsteady": "unsteady: left out",
    None: "person not found: left out",
}


def camera_section(motion: Motion, views: Sequence[Contribution]) -> Markup:
    if not views:
        return Markup()
    # The cameras are placed in one shot's world only.
    shot = max(motion.shots(), key=lambda shot: _shared(shot, views))
    places = mean_known(shot.body().swapaxes(0, 1))[:, [0, 2]]
    middle = mean_known(places)
    cameras = {n: one.view.camera for n, one in enumerate(views, start=1) if one.view}
    placed = {n: camera for n, camera in cameras.items() if camera}
    plan, about = Markup(), ""
    if len(placed) > 1 and np.isfinite(middle).all():
        plan, tile = _plan(placed, places, middle, shot.times)
        about = f"From above, on squares of {tile:g} m. Green is where the person moved."
    remarks = [_REMARKS[one.view.standing if one.view else None] for one in views]
    if motion.views and motion.views[0].standing == "unsteady":  # The others are not at fault.
        remarks = ["unsteady: used alone", *["left out"] * (len(views) - 1)]
    rows = [_row(n + 1, one, remarks[n], middle) for n, one in enumerate(views)]
    return section("cameras", "Cameras", about, _COLUMNS, rows, plan)


def _shared(shot: Motion, views: Sequence[Contribution]) -> int:
    """How many of its frames the further views count in."""
    further = [one.view for one in views[1:] if one.view]
    return sum(view.start <= t <= view.end for view in further for t in shot.times.tolist())


def _row(place: int, one: Contribution, remark: str, middle: Floats) -> Row:
    view = one.view
    name = Cell(Markup("<b>{}</b>&nbsp;{} <em>{}</em>").format(place, one.name, remark), "text")
    if view is None or view.camera is None or view.standing == "unsteady":
        return Row([name, "", Cell("", "optional"), Cell("", "optional"), "", ""])
    x, height, z = view.camera.position
    lengths = float(np.hypot(*(middle - [x, z]))), height
    return Row(
        [
            name,
            degrees(view.angle),
            *(Cell(number(length, 1, "\N{NO-BREAK SPACE}m"), "optional") for length in lengths),
            seconds(view.starting_offset, 2),
            "" if np.isnan(view.start) else stretch(view.start, view.end),
        ]
    )


def _line(points: Floats) -> str:
    """An SVG path, which breaks at missing points."""
    known = ~np.isnan(points[:, 0])
    moves = np.where(np.r_[False, known[:-1]], "L", "M")[known]
    return "".join(f"{m}{x:.1f} {y:.1f}" for m, (x, y) in zip(moves, points[known], strict=True))


def _wedge(camera: Camera) -> Floats:
    """(2, 2): the directions over the floor of its picture's left and right edges."""
    half = camera.calibration.image_size[0] / 2 / camera.focal
    edges = (np.array([[-half, 0, 1], [half, 0, 1]]) @ camera.rotation)[:, [0, 2]]
    return edges / np.linalg.norm(edges, axis=1, keepdims=True).clip(1e-9)


def _plan(
    cameras: dict[int, Camera], places: Floats, middle: Floats, times: Floats
) -> tuple[Markup, float]:
    """The picture, with the first camera below the person, and the metres across its tiles."""
    stands = np.array([camera.position[[0, 2]] for camera in cameras.values()])
    # Seen from above, the world's x and z lie as a picture's x and y do.
    bearing = np.arctan2(*(stands[0] - middle))
    turn = np.array([[np.cos(bearing), -np.sin(bearing)], [np.sin(bearing), np.cos(bearing)]])
    everything = np.vstack([stands, places]) @ turn.T
    low, high = np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)
    extent = np.maximum(high - low, _LEAST_EXTENT)
    scale = float((np.subtract([_WIDTH, _HEIGHT], 2 * _EDGE) / extent).min())
    size = np.array([_WIDTH, round(scale * extent[1]) + 2 * _EDGE])
    matrix, shift = scale * turn, size / 2 - scale * (low + high) / 2

    tile = 10.0 ** max(np.ceil(np.log10(_WIDTH / scale / _MAX_TILES)), 0)
    across, down = (np.arange(shift[a] % (tile * scale), size[a], tile * scale) for a in (0, 1))
    tiles = [f"M{x:.1f} 0V{size[1]}" for x in across] + [f"M0 {y:.1f}H{size[0]}" for y in down]
    parts = [f'<path class="tiles" d="{"".join(tiles)}"/>']
    spots = stands @ matrix.T + shift
    for spot, camera in zip(spots, cameras.values(), strict=True):
        corners = np.vstack([spot, spot + _WEDGE * _wedge(camera) @ turn.T])
        parts.append(f'<path class="sight" d="{_line(corners)}Z"/>')
    trail = places[:: 1 + len(places) // _MAX_POINTS] @ matrix.T + shift
    parts.append(f'<path class="trail" d="{_line(trail)}"/>')
    for (x, y), label in zip(spots, cameras, strict=True):
        parts.append(f'<circle class="camera" cx="{x:.1f}" cy="{y:.1f}" r="11"/>')
        parts.append(f'<text x="{x:.1f}" y="{y + 4.5:.1f}">{label}</text>')
    # In the world's metres, as `scripts/plan.js` moves it.
    to_plan = " ".join(f"{value:.6g}" for value in (*matrix.T.ravel(), *shift))
    parts.append(
        f'<circle class="person" transform="matrix({to_plan})" cx="{middle[0]:.3f}"'
        f' cy="{middle[1]:.3f}" r="{6 / scale:.4g}"'
        f' data-start="{times[0] - _SLACK}" data-end="{times[-1] + _SLACK}"/>'
    )
    about = 'role="img" aria-label="The cameras and the person\'s path, from above"'
    box = f'viewBox="0 0 {size[0]} {size[1]}"'
    return Markup(f'<svg class="plan" {about} {box}>{"".join(parts)}</svg>'), float(tile)
