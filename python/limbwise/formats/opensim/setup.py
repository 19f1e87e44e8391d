"""The XML with which OpenSim scales a model to a TRC file, and runs inverse kinematics on it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from limbwise.formats.opensim.markers import MEASUREMENTS, Marker, Pair

TRC, MARKER_SET, SCALE, IK = "markers.trc", "markers.xml", "scale.xml", "ik.xml"
#: The user's model, and what OpenSim writes.
_MODEL, _SCALED, _RESULT = "model.osim", "scaled.osim", "ik.mot"

_Value = str | float | Sequence[float] | Sequence[str]


def _element(kind: str, name: str = "", *children: Element, **properties: _Value) -> Element:
    element = Element(kind, {"name": name} if name else {})
    for tag, value in properties.items():
        items = [value] if isinstance(value, str | float | int) else value
        words = (item if isinstance(item, str) else f"{item:.7f}" for item in items)
        ElementTree.SubElement(element, tag).text = " ".join(words)
    element.extend(children)
    return element


def _set(kind: str, members: Iterable[Element]) -> Element:
    return _element(kind, "", _element("objects", "", *members))


def _write(content: Element, path: Path) -> None:
    document = Element("OpenSimDocument", Version="40000")
    document.append(content)
    ElementTree.indent(document)
    ElementTree.ElementTree(document).write(path, "UTF-8", xml_declaration=True)


def write_marker_set(markers: Iterable[Marker], folder: Path) -> None:
    members = (
        _element("Marker", m.name, socket_parent_frame=f"/bodyset/{m.body}", location=m.location)
        for m in markers
    )
    _write(_set("MarkerSet", members), folder / MARKER_SET)


def write_scale(pairs: Mapping[str, Sequence[Pair]], time: float, folder: Path) -> None:
    """Each of `MEASUREMENTS` is taken between its `pairs` of markers, in the frame at `time`."""
    measurements = (
        _element(
            "Measurement",
            name,
            _set("MarkerPairSet", (_element("MarkerPair", markers=pair) for pair in pairs[name])),
            _set("BodyScaleSet", (_element("BodyScale", b, axes=a) for b, a in kind.axes.items())),
            apply="true",
        )
        for name, kind in MEASUREMENTS.items()
    )
    scaler = _element(
        "ModelScaler",
        "",
        _set("MeasurementSet", measurements),
        apply="true",
        scaling_order="measurements",
        marker_file=TRC,
        time_range=[time, time],
        preserve_mass_distribution="true",
        output_model_file=_SCALED,
    )
    maker = _element("GenericModelMaker", model_file=_MODEL, marker_set_file=MARKER_SET)
    # Joint centres need no MarkerPlacer, and one that is switched off makes the tool fail.
    _write(_element("ScaleTool", "Limbwise", maker, scaler, mass="-1"), folder / SCALE)


def write_ik(markers: Iterable[Marker], start: float, end: float, folder: Path) -> None:
    tasks = [_element("IKMarkerTask", m.name, apply="true", weight=m.weight) for m in markers]
    tasks += [  # No marker shows how a forearm twists.
        _element("IKCoordinateTask", name, apply="true", weight=1, value_type="default_value")
        for name in ("pro_sup_l", "pro_sup_r")
    ]
    tool = _element(
        "InverseKinematicsTool",
        "Limbwise",
        _set("IKTaskSet", tasks),
        model_file=_SCALED,
        marker_file=TRC,
        time_range=[start, end],
        output_motion_file=_RESULT,
        report_errors="true",
    )
    _write(tool, folder / IK)
