"""A call of each function, class and method of the extension."""

import numpy as np

import exercises
import heads
import limbwise as lw
import recordings
import scenes
from calls import examples
from calls.call import Call, Fresh
from limbwise import _core
from limbwise._core import (
    body,
    capture,
    faces,
    formats,
    fuzzy,
    gestures,
    postures,
    search,
    segmentation,
    support,
)
from limbwise.capture.lifting import WEIGHTS, core_options, network
from limbwise.faces.analysis import MODEL, model
from limbwise.measures.catalogue import catalogue_for
from limbwise.postures import timeline


def call(function, *arguments, **keywords):
    return Call(f"_core:{function.__name__}", function, arguments, keywords)


def used(kind, use, *arguments, **keywords):
    """An object made from the arguments must also be safe to use."""
    return Call(f"_core:{kind.__name__}", lambda *a, **k: use(kind(*a, **k)), arguments, keywords)


def body_calls():
    motion, lifted = examples.motion(), examples.lifted()
    for measure in (
        _core.body.stature,
        _core.body.limb_angles,
        formats.has_crown,
    ):
        yield call(measure, motion.positions)
    yield call(_core.body.check_times, motion.times)
    axes = np.tile(np.eye(3), (len(lifted), 1, 1))
    yield call(_core.body.are_rotations, axes)
    named = {"left_heel": lifted.joint("left_ankle")}, {"pelvis": axes}
    arrays = lifted.times, lifted.positions, *named, np.ones((len(lifted), 4), bool)
    yield used(_core.body.MotionView, lambda view: view.angles(view.foot_slopes()), *arrays)
    kind, view = _core.body.MotionView, _core.body.MotionView(*arrays)
    yield from (call(method, view) for method in (kind.frames, kind.torso_frames, kind.foot_slopes))
    yield from (call(kind.angles, view, [20.0, 20.0]), call(kind.centres_of_mass, view, 0.05))
    yield call(kind.angle_margins, view, lifted.link_spreads, np.ones(3))
    yield from (
        call(_core.support.set_threads, 2),
        call(_core.support.threads),
        call(_core.support.vector_levels),
        call(_core.support.has_fast_integer_vectors),
    )
    yield call(_core.support.set_vector_level, lw.vector_levels()[-1])
    yield call(_core.support.ForkSafeLock)


def curve_calls():
    yield call(body.smoothed, np.sin(np.arange(40.0)), 2)


def lift_calls():
    points, ones = examples.keypoints(), np.ones((16, 18))
    names = _core.capture.KeypointMap(lw.JOINTS)
    options = core_options(lw.LiftOptions(), points.image_size, None, False)
    lens = _core.capture.Lens([1400] * 2, [960, 540], [0.01] * 5)

    def lift(net=None, keypoint_map=names, settings=options):
        return _core.capture.lift(
            net or network(), keypoint_map, points.times, points.xy, None, settings
        )

    def stream(lifter):
        return [lifter.push(t, xy, None) for t, xy in zip(points.times, points.xy, strict=True)]

    def with_options(*arguments):
        settings = _core.capture.LiftOptions(*arguments)
        return lift(settings=settings), stream(_core.capture.LiveLifter(network(), names, settings))

    given = {"height": 1.8, "passes": 1, "repair_sides": True, "method": "learnt"}
    size = np.array([1920.0, 1080])
    yield Call("_core:LiftOptions", with_options, (given, size, lens, False, False), {})
    yield call(support.OptionTable.check, capture.OPTIONS, given)
    yield used(
        _core.capture.Lens,
        lambda new: with_options(given, size, new, False, False),
        lens.focal,
        lens.centre,
        [0.1] * 5,
    )
    yield used(_core.capture.Network, lift, WEIGHTS.read_bytes())
    yield used(_core.capture.KeypointMap, lambda new: lift(keypoint_map=new), list(lw.JOINTS))
    yield used(_core.capture.LiveLifter, stream, network(), names, options)
    yield call(_core.capture.Lens.pixels, lens, ones[:, :2])
    filming = ones[:, :4].copy(), points.times[8:9]
    yield call(
        _core.capture.lift, network(), names, points.times, points.xy, ones, options, *filming
    )
    filmed = scenes.film(scenes.walk(scenes.clock(1.2)))
    view = (
        b"a view",
        [(names, filmed.times, filmed.xy, None, options, None, np.zeros(0))],
        None,
        None,
    )
    yield call(_core.capture.lift_views, network(), [view, view])
    lifter = Fresh(lambda: _core.capture.LiveLifter(network(), names, options))
    yield call(_core.capture.LiveLifter.push, lifter, 0.0, points.xy[0], ones[0])
    yield call(_core.capture.network_features, points.xy / 2000, ones, 1e-3, False, False)
    for streamed in (False, True):
        yield call(
            _core.capture.run_network, network(), np.ones((8, _core.capture.FEATURES)), streamed
        )
    problem = scenes.solver_problem(12)
    floor = scenes.solver_floor(problem[1], 0.03)
    yield call(_core.capture.solve_body, *problem, 2, floor)
    yield call(_core.capture.limb_depths, np.ones(3), np.ones(3), 0.4)
    yield call(_core.capture.solve_torso, ones[:4, :3], ones[:4, :4], ones[0, :4])


def search_calls():
    times, poses = examples.motion().times, examples.motion().positions
    series, query = search.encode(times, poses), search.Query(times, poses, 1023, False)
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
        False,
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
    parts = (fuzzy.least_squares, fuzzy.normal_equations, fuzzy.loss_gradient)
    for part in (*parts, fuzzy.anchor_equations):
        yield call(part, net, inputs, targets)
    yield used(fuzzy.Factorisation, lambda new: new.reductions_of(net), net, inputs, targets)
    yield call(fuzzy.Factorisation.reductions_of, fuzzy.Factorisation(net, inputs, targets), net)
    yield call(fuzzy.independence, inputs, targets, 0.1)
    yield call(fuzzy.evidence_gradient, inputs, targets, np.zeros(4))


def posture_calls():
    times, poses, form = examples.motion().times, examples.motion().positions, examples.form_model()
    table, angles = np.sin(times[:, None] * [3, 4]) * 40, list(form.angles)
    parts = (form._network, angles, np.array(form.tolerances), np.array(form.ranges))
    yield call(postures.features, times, poses)
    yield call(postures.scores, timeline._shipped(), times, poses)
    yield call(postures.flights, times, poses)
    yield call(postures.smoothed, table, times)
    yield call(postures.swing_ranges, table, 0, 30.0)
    yield call(postures.named_angles, poses, angles, True)
    yield call(postures.check_form, *parts)
    yield call(postures.score_form, *parts, poses)


def comparing_calls():
    poses = examples.motion().positions
    angles = np.array(list(lw.clinical_angles(examples.motion()).values()))
    recordings, last = [(poses, angles)] * 2, len(poses) - 1.0
    sets = [[("repetition", "knee_flexion", "", np.array([[0, last / 2, last]]))]] * 2
    trust = [
        (np.ones_like(angles), ~np.isnan(angles), True, 0.1, [20.0, 20.0], False, [poses[:, 0] + 3])
    ] * 2
    rows = [np.linspace(0, last, 10).reshape(2, 5)] * 2
    yield call(_core.measures.align, recordings, sets)
    yield call(_core.measures.align, recordings, [[], []])
    yield call(_core.measures.compare_angles, recordings, trust, "repetition", rows)
    yield call(_core.measures.capture_margins, poses, 3.0)
    yield call(_core.measures.change_of, angles[:3, 4], angles[3:5, 4], 2.0)
    yield call(_core.measures.duration_change, "stride", angles[:3, 4], angles[3:5, 4])
    yield call(search.warping_path, poses[:5, 4], poses[:, 4], True)
    yield call(support.student_quantile, 0.95, 3.0)


def mobility_calls():
    motion, kind = exercises.walk(3), _core.measures.Signals
    view = body.MotionView(motion.times, motion.positions, {}, {}, None)
    arguments = view, np.ones((len(motion), 18), bool), motion.times[[80]]
    signals = kind(*arguments)
    yield used(kind, lambda made: (made.walks(True), made.up_and_gos(True)), *arguments)
    yield from (call(find, signals, True) for find in (kind.walks, kind.sit_to_stands))
    yield from (call(kind.up_and_gos, signals, True), call(kind.inferred, signals, 2, 9, [4]))
    yield call(kind.jumps, signals, np.zeros(len(signals.times), bool))


def angle_calls():
    motion, kind, known = (
        exercises.squats(scenes.clock(5), 2),
        _core.measures.Angles,
        catalogue_for().core,
    )
    view = body.MotionView(motion.times, motion.positions, {}, {}, None)
    seen, cuts = np.ones((len(motion), 18), bool), motion.times[[140]]
    spreads = np.full((len(motion), 17, 2), 0.02)
    arguments = (
        _core.measures.Signals(view, seen, cuts),
        view,
        [20.0, 20.0],
        spreads,
        np.ones(3),
        True,
    )
    angles, strikes = kind(*arguments), np.array([0.1, 1.2, 2.3])
    yield used(kind, lambda made: made.margins(np.arange(3)), *arguments)
    yield from (
        call(kind.margins, angles, np.arange(3)),
        call(kind.cycles, angles, [0, 4], strikes),
    )
    events = np.array([[0.1, 0.3]]), np.array([[4.2, 4.4]]), np.array([[2.0, 3.0, 0.4]])
    yield call(kind.sets, angles, known, seen, *events, cuts)
    yield call(kind.longest_set, angles, known, seen, cuts)
    yield call(kind.symmetry_of_walk, angles, 0.0, 3.0, strikes)


def counting_calls():
    measures, motion, known = (
        _core.measures,
        exercises.squats(scenes.clock(5), 2),
        catalogue_for().core,
    )
    seen, squat = np.ones((len(motion), 18), bool), lw.EXERCISES["squat"].prototypes
    owners = np.zeros(len(squat.means), int)
    facts = ["squat"], ["knee_flexion"], np.zeros((1, 2), bool)
    yield call(measures.Catalogue, *facts, owners, owners > 0, *squat, -1)
    yield call(measures.pose_features, motion.positions[:3], seen[:3])
    yield used(measures.Counter, lambda made: made.push(0.0, motion.positions[0], seen[0]), known)
    yield call(
        lambda *given: measures.Counter(known).push(*given), 0.0, motion.positions[0], seen[0]
    )


def gesture_calls():
    clips = [(clip.times, clip.positions) for clip in examples.gestures()[0]]
    trained, ones = examples.gesture_model()._core, np.ones((2, 4, 16), np.float32)

    def train(*arguments):
        return gestures.train(*arguments).content()

    def spot(spotter):
        return spotter.push(clips[0]), spotter.finish()

    spotter = Fresh(lambda: gestures.Spotter(trained, 0.5, None))
    yield call(
        train,
        clips,
        [0, 0, 1, 1],
        {"effort": 0.01, "ensemble": False},
        [*range(18)],
        [0, 1] * 2,
        max,
    )
    yield used(gestures.Model, lambda new: new.classify(clips), trained.content())
    yield used(gestures.Spotter, spot, trained, 0.5, 0.1)
    yield call(gestures.Model.classify, trained, clips)
    yield call(gestures.Model.content, trained)
    yield call(gestures.Spotter.push, spotter, clips[0])
    yield call(gestures.Spotter.finish, spotter)
    yield call(gestures.network_gradients, ones, [[1, 16, 4]], np.ones(560), ones[:, 0, :2])
    yield call(gestures.orthogonalise, ones)
    yield call(gestures.structural_similarities, ones[0, 0], ones[0])
    yield call(gestures.fit_ridge, ones[0], 0.1, ones[0, :, :4])
    yield call(gestures.warped_distance, np.ones((12, 3)), np.eye(12, 3))
    yield call(gestures.moving_extent, clips[0])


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
    yield used(formats.WorldTransform, lambda new: new.apply(poses.copy()), *clues)
    yield call(formats.WorldTransform.apply, formats.WorldTransform(*clues), Fresh(poses.copy))
    joints = [1] * len(lw.JOINTS)
    yield call(formats.Bvh.articulate, formats.Bvh(text), joints)
    yield call(formats.articulate, rig, joints, np.ones((5, 3)))
    axes = Fresh(lambda: np.tile(np.eye(3), (8, len(poses), 1, 1)))
    yield call(formats.WorldTransform.rig_rotations, formats.WorldTransform(*clues), poses, axes)
    yield call(formats.move_to_centres, Fresh(poses.copy), poses[:, 5:8].copy(), [True] * 18)
    yield call(formats.rest_frames, poses, 0.03)
    yield call(formats.drop_stretched, Fresh(poses.copy))
    yield call(formats.carried_by, poses[0, :4].copy(), np.ones(3), poses[:, :4].copy())
    yield used(formats.PointSample, lambda new: new.between([0], [1]), poses)
    yield call(formats.PointSample.between, formats.PointSample(poses), [0, 1], [2])
    yield call(formats.PointSample.coverage, formats.PointSample(poses), [0, 1])
    tracks = [([0, 1], np.ones((2, width)), 1) for width in (3, 4, 3)]
    keys = ([-1, 0], [tracks, tracks], np.arange(5) / 4)
    yield used(formats.KeyedScene, lambda new: new.locate([0, 1]), *keys)
    yield call(formats.KeyedScene.locate, formats.KeyedScene(*keys), [1, -1])
    yield call(formats.KeyedScene.articulate, formats.KeyedScene(*keys), joints)
    lists, json = formats.NumberLists(["x"]), b'[{"x": [1, 2]}, {"x": [3, 4]}]'
    lists.extract(json)
    yield used(formats.NumberLists, lambda new: new.extract(json), ["x"])
    yield call(formats.NumberLists.extract, Fresh(lambda: formats.NumberLists(["x"])), json)
    yield call(formats.NumberLists.stacked, lists, [2, 1])


def export_calls():
    times, poses = examples.motion().times, examples.motion().positions
    blocks = [(poses[:, 0], 3), (np.ones((len(poses), 2), np.uint8), 0)]
    yield call(formats.format_rows, blocks, ",", "", "\n", ["no", "yes"])
    yield call(formats.animate, times, poses, poses[:, :2].copy())
    yield call(formats.with_lengths_of, poses, poses)
    yield call(formats.cardan_curves, [np.full((5, 4), 0.5, np.float32)])
    yield call(formats.opensim_coordinates, body.MotionView(times, poses, {}, {}, None))


def retargeting_calls():
    times = examples.motion().times
    arm, leg = [(0.2, 0.5, 0), (0.5, 0.5, 0), (0.7, 0.5, 0)], [(0.1, -y, 0) for y in (0, 0.4, 0.8)]
    places = [(0, 0, 0), *((side * x, y, z) for side in (1, -1) for x, y, z in arm + leg)]
    nodes = (["bone"] * 13, [-1] + [0] * 12, [(at, (0, 0, 0, 1), (1, 1, 1)) for at in places])
    parts = {"hips": 0, "spine": [], "neck": [], "head": -1, "loose": []}
    parts |= {"arms": [[-1, 1, 2, 3], [-1, 7, 8, 9]], "legs": [[4, 5, 6, -1], [10, 11, 12, -1]]}
    turns, contacts = np.full((len(times), 4), 0.5, np.float32), np.ones((len(times), 4), bool)
    motion = (times, {"Hips": (np.zeros(3), np.ones((len(times), 3)), turns)}, contacts)
    yield used(formats.Retargeter, lambda new: new.keys(*motion), *nodes, **parts)
    yield call(formats.Retargeter.keys, formats.Retargeter(*nodes, **parts), *motion)


def face_calls():
    scan, analysed, dome = examples.scan(), examples.face(), heads.landscape(heads.dome, size=12)
    head, settings, three = (
        analysed._head,
        ({"noise_threshold": 0.001, "widest_hole": 0.9},),
        [1.0, 2.0, 3.0],
    )
    options, field = faces.CleanOptions(*settings), analysed.deformation.field._field
    mesh = (dome.vertices, np.delete(dome.triangles, 60, axis=0))
    steps = (faces.remove_spikes, faces.denoise, faces.fill_holes)

    def as_neutral(other):
        found = faces.analyze(model(), scan.vertices, scan.triangles, options, other)
        return faces.deformation(other, found["head"]), other.landmarks, other.angles

    yield used(faces.CleanOptions, lambda new: [step(*mesh, new) for step in steps], *settings)
    yield from (call(step, *mesh, options) for step in steps)
    yield call(faces.curvature, *mesh, 2)
    yield used(faces.FaceModel, lambda new: new.shape(np.ones(faces.MODES)), MODEL.read_bytes())
    yield call(faces.FaceModel.shape, model(), np.ones(faces.MODES))
    yield call(faces.analyze, model(), scan.vertices, scan.triangles, options, head)
    yield used(faces.Head, as_neutral, *head.__reduce__()[1])
    yield from (
        call(function, head, head) for function in (faces.landmark_moves, faces.deformation)
    )
    for arguments in ((mesh[0], mesh[0], 20.0), field.__reduce__()[1]):
        yield used(faces.BSplineField, lambda new: new.at(mesh[0]), *arguments)
    yield call(faces.BSplineField.at, field, mesh[0])
    yield from (call(f, three, three) for f in (faces.pose_derivatives, faces.mirror_derivatives))
    yield call(faces.pose_step, [0.1] * 7, three)


def picture_calls():
    frames, settings = examples.frames(), ({"working_pixels": 4096, "unit": "regions"}, True)
    image, valid = frames[0].astype(np.float32), (frames[1, ..., 0] < 200).astype(np.uint8)
    graph = support.divide(image, None, {"spacing": 8}, False)[1:]
    bonds = np.array([(0, 1, 0.5), (1, 2, 2.0)], "i4,i4,f8").view(np.uint8).reshape(2, -1)

    found = np.array([7], np.int32), np.random.default_rng(0).uniform(0, 48, (1, 19, 3))

    def surveyed(survey=None):
        survey = survey or segmentation.Survey(*settings)
        for frame in frames:
            survey.add(frame)
        return survey

    def started(segmenter=None):
        segmenter = segmenter or segmentation.Segmenter(segmentation.Survey(*settings))
        segmenter.push(frames[0], *found)
        return segmenter

    yield call(support.divide, image, valid, {"spacing": 8}, True)
    yield call(support.merge, *graph, {"tolerance": 12.0})
    yield call(support.most_probable, np.array([1.0, -1, 0.2]), bonds)
    yield used(
        segmentation.Survey, lambda new: started(segmentation.Segmenter(surveyed(new))), *settings
    )
    yield call(segmentation.Survey.wants, Fresh(surveyed), 3)
    yield call(segmentation.Survey.place, Fresh(surveyed), 1, *found)
    yield call(segmentation.Survey.missed, Fresh(surveyed), frames[1], *found)
    yield used(segmentation.Segmenter, started, Fresh(surveyed))
    yield call(segmentation.Segmenter.background, Fresh(started))
    for survey in (lambda: segmentation.Survey(*settings), surveyed):
        yield call(segmentation.Survey.add, Fresh(survey), frames[1])
        yield call(
            segmentation.Segmenter.push,
            Fresh(lambda s=survey: segmentation.Segmenter(s())),
            frames[1],
            *found,
        )


def tracking_calls():
    times, looks = examples.keypoints().times, np.zeros((3, 3))
    poses = np.dstack([examples.keypoints().xy, np.ones((16, 18))])
    detection = capture.Detection(poses[0], poses[1], looks)

    def followed(one=detection):
        tracker = capture.Tracker()
        for time in (0, 0.1, 1.5):
            tracker.update(time, [detection, one])
        return tracker

    def track():
        return followed().people(0)[0]

    yield call(capture.appearance_of, np.zeros((256, 256, 3), np.uint8), np.ones((33, 3)))
    yield used(capture.Detection, lambda new: followed(new).people(0), poses[0], poses[1], looks)
    yield call(capture.pose_distance, detection, detection)
    yield from (
        call(capture.lies_on, detection, detection),
        call(capture.Tracker.cut, Fresh(followed)),
    )
    keypoints = capture.KeypointMap(examples.keypoints().names)
    yield call(capture.turn_to_upright, keypoints, times, poses[..., 1::-1], poses[..., 2])
    yield call(capture.people, times, np.ones(16, int), poses, 0.1)
    yield call(capture.Tracker.update, Fresh(followed), 1.6, [detection])
    yield call(capture.Tracker.people, Fresh(followed), 0.1)
    yield from (call(capture.Tracker), call(capture.Tracker.forget, Fresh(followed)))
    yield call(capture.Track.precede, Fresh(track), -1.0, detection)
    yield from (call(use, Fresh(track)) for use in (capture.Track.bridge, capture.Track.arrays))
    yield call(capture.mean_of, detection, detection)
    outputs = (np.full(shape, 0.9, np.float32) for shape in (195, 1, (64, 64, 39), 117))
    crop, content = np.zeros((256, 256, 3), np.uint8), np.array([[0.0, 0], [256, 256]])
    yield call(capture.read_pose, crop, np.eye(3), *outputs, content)


def core_calls():
    parts = [comparing_calls]
    parts += [body_calls, lift_calls, search_calls, fuzzy_calls, posture_calls, gesture_calls]
    parts += [format_calls, export_calls, face_calls, picture_calls, tracking_calls, curve_calls]
    parts += [retargeting_calls, mobility_calls, angle_calls, counting_calls]
    return [one for part in parts for one in part()]


def core_members():
    """Every function and class of the extension."""
    modules = [_core, *(m for m in vars(_core).values() if isinstance(m, type(_core)))]
    members = [member for module in modules for member in vars(module).values()]
    results = (_core.InputError, formats.CellKind, capture.SolverSummary)
    return [m for m in members if callable(m) and m not in results]
