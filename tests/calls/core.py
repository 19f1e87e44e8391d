"""A call of each function, class and method of the extension."""

import numpy as np

import heads
import limbwise as lw
import recordings
import scenes
from calls import examples
from calls.call import Call, Fresh
from limbwise import _core
from limbwise._core import (
    curves,
    exports,
    face,
    formats,
    fuzzy,
    gesture,
    posture,
    regions,
    search,
    segment,
    tracking,
)
from limbwise.faces.analysis import MODEL, model
from limbwise.lifting import WEIGHTS, core_options, network
from limbwise.postures import timeline


def call(function, *arguments, **keywords):
    return Call(f"_core:{function.__name__}", function, arguments, keywords)


def used(kind, use, *arguments, **keywords):
    """An object made from the arguments must also be safe to use."""
    return Call(f"_core:{kind.__name__}", lambda *a, **k: use(kind(*a, **k)), arguments, keywords)


def body_calls():
    motion, lifted = examples.motion(), examples.lifted()
    for measure in (_core.stature, _core.limb_angles, _core.clinical_angles, formats.has_crown):
        yield call(measure, motion.positions)
    yield call(_core.check_times, motion.times)
    yield call(_core.angle_margins, lifted.positions, lifted.link_spreads, np.ones(3))
    yield from (call(_core.set_threads, 2), call(_core.threads), call(_core.vector_levels))
    yield call(_core.set_vector_level, lw.vector_levels()[-1])
    yield call(_core.Turn)


def curve_calls():
    wave = np.sin(np.arange(40.0))
    yield call(curves.turning_points, wave, np.full(40, 0.5))
    yield call(curves.crossings, wave, np.array([0, 30]), np.array([9, 20]), np.zeros(2))
    yield from (call(curves.smoothed, wave, 2), call(curves.local_range, wave, 6, 2))


def lift_calls():
    points, ones = examples.keypoints(), np.ones((16, 18))
    names = _core.KeypointMap(lw.JOINTS)
    options = core_options(lw.LiftOptions(), points.image_size, None, False)
    lens = _core.Lens([1400] * 2, [960, 540], [0.01] * 5)

    def lift(net=None, keypoint_map=names, settings=options):
        return _core.lift(net or network(), keypoint_map, points.times, points.xy, None, settings)

    def stream(lifter):
        return [lifter.push(t, xy, None) for t, xy in zip(points.times, points.xy, strict=True)]

    def with_options(**changes):
        settings = _core.LiftOptions(**given | changes)
        return lift(settings=settings), stream(_core.LiveLifter(network(), names, settings))

    given = {"image_size": np.array([1920.0, 1080]), "lens": lens, "height": 1.8, "passes": 1}
    given |= {"from_detector": False, "camera_moves": False, "repair_sides": True}
    given |= {"longest_gap": 2.0, "iterations": 1, "paper": False}
    yield Call("_core:LiftOptions", with_options, (), given)
    yield used(_core.Lens, lambda new: with_options(lens=new), lens.focal, lens.centre, [0.1] * 5)
    yield used(_core.Network, lift, WEIGHTS.read_bytes())
    yield used(_core.KeypointMap, lambda new: lift(keypoint_map=new), list(lw.JOINTS))
    yield used(_core.LiveLifter, stream, network(), names, options)
    yield call(_core.Lens.pixels, lens, ones[:, :2])
    yield call(_core.lift, network(), names, points.times, points.xy, ones, options)
    lifter = Fresh(lambda: _core.LiveLifter(network(), names, options))
    yield call(_core.LiveLifter.push, lifter, 0.0, points.xy[0], ones[0])
    yield call(_core.network_features, points.xy / 2000, ones, False, False)
    for streamed in (False, True):
        yield call(_core.run_network, network(), np.ones((8, _core.FEATURES)), streamed)
    yield call(_core.solve_depths, *scenes.solver_problem(12), 2, False)
    yield call(_core.limb_depths, np.ones(3), np.ones(3), 0.4)
    yield call(_core.solve_torso, ones[:4, :3], ones[:4, :4], ones[0, :4])


def search_calls():
    times, poses = examples.motion().times, examples.motion().positions
    series, query = search.encode(times, poses), search.Query(times, poses, 1023)
    runs = np.array([[0, len(series[0])]])

    def watch(watcher):
        return [watcher.push(*frame) for frame in zip(times, poses, strict=True)], watcher.finish()

    watcher = Fresh(lambda: search.Watcher([query], [0], 20.0, True, 0.3))
    yield call(search.encode, times, poses)
    yield used(
        search.Query,
        lambda q: search.best_matches(series, runs, [q], 2, True, 90),
        times,
        poses,
        1023,
    )
    yield call(search.Query.distance_if_still, query, series[0], True)
    yield call(search.best_matches, series, runs, [query], 3, True, 90.0)
    yield call(search.nearest_poses, series, runs, poses[:4], 3, 1023)
    yield used(search.Watcher, watch, [query], [0], 20.0, True, 0.3)
    yield call(search.Watcher.push, watcher, 0.0, poses[0])
    yield call(search.Watcher.finish, watcher)


def fuzzy_calls():
    inputs, targets = examples.samples()[0], examples.samples()[1][:, None]
    shape = (2, 1, 3, 50, False, False)

    def taught(learner=None):
        learner = learner or fuzzy.Learner(*shape)
        learner.learn(inputs, targets)
        return learner

    def resume(learner, *state):
        fuzzy.Learner.resume(learner, *state)
        return taught(learner).refine()

    learner = taught()
    net, memory = learner.network(), learner.memory()
    yield used(fuzzy.Learner, taught, *shape)
    yield used(fuzzy.Network, lambda new: new.predict(inputs), **net.arrays())
    yield call(fuzzy.Learner.learn, Fresh(taught), inputs, targets)
    yield call(fuzzy.Learner.fit, Fresh(taught), inputs, targets, True)
    yield call(resume, Fresh(lambda: fuzzy.Learner(*shape)), net, learner.history(), *memory)
    for method in ("refine", "network", "history", "memory"):
        yield call(getattr(fuzzy.Learner, method), Fresh(taught))
    yield call(fuzzy.Network.arrays, net)
    yield from (
        call(method, net, inputs) for method in (fuzzy.Network.predict, fuzzy.Network.shares)
    )
    yield call(fuzzy.disturbances, net, 0.1)
    for part in (fuzzy.least_squares, fuzzy.normal_equations, fuzzy.loss_gradient):
        yield call(part, net, inputs, targets)


def posture_calls():
    times, poses, form = examples.motion().times, examples.motion().positions, examples.form_model()
    table, angles = np.sin(times[:, None] * [3, 4]) * 40, list(form.angles)
    parts = (form._network, angles, np.array(form.tolerances), np.array(form.ranges))
    yield call(posture.features, times, poses)
    yield call(posture.scores, timeline._shipped(), times, poses)
    yield call(posture.smoothed, table, times)
    yield call(posture.swing_ranges, table, 0, 30.0)
    yield call(posture.named_angles, poses, angles, True)
    yield call(posture.check_form, *parts)
    yield call(posture.score_form, *parts, poses)


def gesture_calls():
    clips = [(clip.times, clip.positions) for clip in examples.gestures()[0]]
    trained, ones = examples.gesture_model()._core, np.ones((2, 4, 16), np.float32)

    def train(clips, labels, progress, **settings):
        options = gesture.TrainOptions()
        options.steps.ensemble = False
        for name, value in settings.items():
            setattr(options, name, value)
        return gesture.train(clips, labels, options, progress).content()

    def spot(spotter):
        return spotter.push(clips[0]), spotter.finish()

    spotter = Fresh(lambda: gesture.Spotter(trained, 0.5, None))
    yield call(train, clips, [0, 0, 1, 1], max, effort=0.01, twins=[*range(18)], groups=[0, 1] * 2)
    yield used(gesture.Model, lambda new: new.classify(clips), trained.content())
    yield used(gesture.Spotter, spot, trained, 0.5, 0.1)
    yield call(gesture.Model.classify, trained, clips)
    yield call(gesture.Model.content, trained)
    yield call(gesture.Spotter.push, spotter, clips[0])
    yield call(gesture.Spotter.finish, spotter)
    yield call(gesture.network_slopes, ones, [[1, 16, 4]], np.ones(560), ones[:, 0, :2])
    yield call(gesture.orthogonalise, ones)
    yield call(gesture.structural_similarities, ones[0, 0], ones[0])
    yield call(gesture.moving_extent, clips[0])


def format_calls():
    text, poses = recordings.bvh()[0].encode(), examples.motion().positions
    parts = (-1, np.ones(3), np.eye(3), [(0, 0, False), (1, 2, True)])
    child = formats.Node(0, *parts[1:])
    rig = [formats.Node(*parts), child]

    def pose(kinematics):
        return kinematics.pose(np.ones((5, len(kinematics.columns))))

    clues = (poses, 1.0, np.eye(3)[1], 0.01, np.eye(3)[2], 1.8)
    kinds = [formats.CellKind.NUMBER, formats.CellKind.WORD, formats.CellKind.SKIPPED]
    yield used(formats.Bvh, lambda new: (new.names, new.locate([0, 1])), text)
    yield call(formats.Bvh.locate, formats.Bvh(text), [0, 3, -1])
    yield used(formats.Node, lambda new: pose(formats.Kinematics([new, child], [1])), *parts)
    yield used(formats.Kinematics, pose, rig, [0, 1])
    yield call(formats.Kinematics.pose, formats.Kinematics(rig, [1]), np.ones((5, 3)))
    yield call(formats.read_amc, b"1\nroot 1 2\n2\nroot 3 4\n", [("root", 2), ("arm", 0)])
    yield call(formats.read_table, b"a,b,c\n1,x,2\n3,y,4\n", 1, ",", kinds)
    yield used(formats.Placement, lambda new: new.apply(poses.copy()), *clues)
    yield call(formats.Placement.apply, formats.Placement(*clues), Fresh(poses.copy))
    yield call(formats.move_to_centres, Fresh(poses.copy), poses[:, 5:8].copy(), [True] * 18)
    yield call(formats.rest_frames, poses, 0.03)


def export_calls():
    times, poses = examples.motion().times, examples.motion().positions
    blocks = [(poses[:, 0], 3), (np.ones((len(poses), 2), np.uint8), 0)]
    yield call(exports.format_rows, blocks, ",", "", "\n", ["no", "yes"])
    yield call(exports.animate, times, poses, poses[:, :2].copy())
    yield call(exports.cardan_curves, [np.full((5, 4), 0.5, np.float32)])
    yield call(exports.opensim_coordinates, times, poses)


def face_calls():
    scan, analysed, dome = examples.scan(), examples.face(), heads.landscape(heads.dome, size=12)
    head, settings, three = analysed._head, (1.0, 0.001, 0.9, 8), [1.0, 2.0, 3.0]
    options, field = face.CleanOptions(*settings), analysed.deformation.field._field
    mesh = (dome.vertices, np.delete(dome.triangles, 60, axis=0))
    steps = (face.remove_spikes, face.denoise, face.fill_holes)

    def as_neutral(other):
        found = face.analyze(model(), scan.vertices, scan.triangles, options, other)
        return face.deformation(other, found["head"]), other.landmarks, other.angles

    yield used(face.CleanOptions, lambda new: [step(*mesh, new) for step in steps], *settings)
    yield from (call(step, *mesh, options) for step in steps)
    yield call(face.curvature, *mesh, 2)
    yield used(face.FaceModel, lambda new: new.shape(np.ones(face.MODES)), MODEL.read_bytes())
    yield call(face.FaceModel.shape, model(), np.ones(face.MODES))
    yield call(face.analyze, model(), scan.vertices, scan.triangles, options, head)
    yield used(face.Head, as_neutral, *head.__reduce__()[1])
    yield from (call(function, head, head) for function in (face.landmark_moves, face.deformation))
    for arguments in ((mesh[0], mesh[0], 20.0), field.__reduce__()[1]):
        yield used(face.BSplineField, lambda new: new.at(mesh[0]), *arguments)
    yield call(face.BSplineField.at, field, mesh[0])
    yield from (call(f, three, three) for f in (face.pose_derivatives, face.mirror_derivatives))
    yield call(face.pose_step, [0.1] * 7, three)


def picture_calls():
    frames, settings = examples.frames(), (3.0, 4096, True, True, True, True, 2)
    image, valid = frames[0].astype(np.float32), (frames[1, ..., 0] < 200).astype(np.uint8)
    graph = regions.divide(image, None, 8, 12.0, 64.0, False)[1:]
    bonds = np.array([(0, 1, 0.5), (1, 2, 2.0)], "i4,i4,f8").view(np.uint8).reshape(2, -1)

    def surveyed(survey=None):
        survey = survey or segment.Survey(*settings)
        for frame in frames:
            survey.add(frame)
        return survey

    def started(segmenter=None):
        segmenter = segmenter or segment.Segmenter(segment.Survey(*settings))
        segmenter.push(frames[0])
        return segmenter

    yield call(regions.divide, image, valid, 8, 12.0, 64.0, True)
    yield call(regions.merge, *graph, 12.0, 64.0)
    yield call(regions.most_probable, np.array([1.0, -1, 0.2]), bonds)
    yield used(segment.Survey, lambda new: started(segment.Segmenter(surveyed(new))), *settings)
    yield call(segment.Survey.wants, Fresh(surveyed), 3)
    yield used(segment.Segmenter, started, Fresh(surveyed))
    yield call(segment.Segmenter.background, Fresh(started))
    for survey in (lambda: segment.Survey(*settings), surveyed):
        yield call(segment.Survey.add, Fresh(survey), frames[1])
        yield call(
            segment.Segmenter.push, Fresh(lambda s=survey: segment.Segmenter(s())), frames[1]
        )


def tracking_calls():
    times, looks = examples.keypoints().times, np.zeros((3, 3))
    poses = np.dstack([examples.keypoints().xy, np.ones((16, 18))])
    detection = tracking.Detection(poses[0], poses[1], looks)

    def followed(one=detection):
        tracker = tracking.Tracker()
        for time in (0, 0.1, 1.5):
            tracker.update(time, [detection, one])
        return tracker

    def track():
        return followed().people(0)[0]

    yield used(tracking.Detection, lambda new: followed(new).people(0), poses[0], poses[1], looks)
    yield call(tracking.pose_distance, detection, detection)
    yield call(tracking.people, times, np.ones(16, int), poses, 0.1)
    yield call(tracking.Tracker.update, Fresh(followed), 1.6, [detection])
    yield call(tracking.Tracker.people, Fresh(followed), 0.1)
    yield from (call(tracking.Tracker), call(tracking.Tracker.forget, Fresh(followed)))
    yield call(tracking.Track.precede, Fresh(track), -1.0, detection)
    yield from (call(use, Fresh(track)) for use in (tracking.Track.bridge, tracking.Track.arrays))


def core_calls():
    parts = [body_calls, lift_calls, search_calls, fuzzy_calls, posture_calls, gesture_calls]
    parts += [format_calls, export_calls, face_calls, picture_calls, tracking_calls, curve_calls]
    return [one for part in parts for one in part()]


def core_members():
    """Every function and class of the extension."""
    modules = [_core, *(m for m in vars(_core).values() if isinstance(m, type(_core)))]
    members = [member for module in modules for member in vars(module).values()]
    return [m for m in members if callable(m) and m not in (_core.InputError, formats.CellKind)]
