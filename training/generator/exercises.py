"""Exercises, each a cycle of poses that starts from rest. An exercise may have several forms."""

from generator import poses as p
from generator.poses import Pose
from limbwise.body.keypoints import other_side

_RISING = p.SEATED("feet", passed=0.55, pitch=35, spine=12, hip=108, knee=92, ankle=20, neck=-15)
_STEPPING = p.STAND("right_foot", passed=0.4, hip=(55, 0), knee=(70, 8))
_LUNGE = p.STAND("left_foot right_toe", pitch=8, hip=(90, -8), knee=(92, 85), ankle=(10, 25))
_ON_STEP = p.STAND("left_foot@0.25 right_foot", pitch=12, hip=(72, 5), knee=(75, 5))
_DIP = p.STAND(pitch=38, hip=88, knee=85, ankle=28, shoulder=-35, elbow=20)
_TAKE_OFF = p.TIPTOE(passed=0.23, knee=10, hip=8, shoulder=90, elbow=35)
_APEX = _TAKE_OFF("~toes@0.26", shoulder=120, knee=18, hip=12)
_RACKED = p.STAND(arm_out=55, arm_turn=85, shoulder=15, elbow=130)
_PRESSED = p.STAND(arm_out=162, arm_turn=85, elbow=10)
_ARMS_DOWN = p.STAND(arm_out=6, elbow=10)
_SLIDING = p.SUPINE("hips shoulders ~left_heel right_heel")
_HEELS_UP = p.SUPINE("hips shoulders right_heel")
_DEAD_BUG = p.SUPINE("hips shoulders", hip=90, knee=90, shoulder=90, arm_out=4)
_CURLED = p.HOOK("hips feet", pitch=-22, spine=40, hip=118, neck=20)
_KNEES_DOWN = p.PLANK("knees hands", pitch=62, hip=8, knee=70, shoulder=65, ankle=-30)
_BALL = p.POSE(passed=0.22, spine=55, hip=125, knee=120, neck=40, shoulder=80, elbow=70)
_STAR = p.POSE(passed=0.3, leg_out=35, arm_out=150, arm_turn=70, elbow=10, ankle=-25, knee=12)
_LOG = p.SUPINE("", passed=0.5, shoulder=100, elbow=60, hip=20, knee=30)
_SADDLE = p.POSE("hips@0.9 hands@0.95", pitch=35, spine=20, shoulder=75, elbow=25, ankle=-10)


def _both_sides(*half: Pose) -> list[Pose]:
    """These poses, and then the same with left and right exchanged."""
    return [*half] + [
        Pose(
            other_side(pose.on),
            {name: a[::-1] if isinstance(a, tuple) else a for name, a in pose.angles.items()},
            pose.passed,
        )
        for pose in half
    ]


def _crawl(base: Pose, bearing: str, swing: float) -> list[Pose]:
    """A hand and the opposite `bearing` joint go forward together."""
    hip, knee, shoulder = (base.angles[name] for name in ("hip", "knee", "shoulder"))
    assert not (isinstance(hip, tuple) or isinstance(knee, tuple) or isinstance(shoulder, tuple))
    stride = {"hip": (hip + swing, hip - swing), "knee": (knee + swing, knee - swing)}
    return _both_sides(
        base(f"{bearing}s hands", 0.3, **stride, shoulder=(shoulder - swing, shoulder + swing)),
        base(f"left_{bearing} right_hand", 0.3, elbow=(45, 4), knee=(knee, knee + 18)),
    )


def _there_and_back(*poses: Pose) -> list[Pose]:
    return [*poses, *poses[-2:0:-1]]


EXERCISES: dict[str, list[list[Pose]]] = {
    "squat": [
        [p.STAND(leg_out=6), p.SQUAT],
        [p.STAND(leg_out=12), p.SQUAT(leg_out=30, knee=135)],
        [p.STAND(leg_out=5), p.MINI_SQUAT],
        [p.STAND(leg_out=5), p.MINI_SQUAT(shoulder=100, elbow=10)],
    ],
    "single-leg squat": [[p.ON_LEFT, p.ON_LEFT(pitch=28, hip=(78, 55), knee=(75, 45), ankle=25)]],
    "lunge": [
        _there_and_back(p.STAND, _STEPPING, _LUNGE),
        [_LUNGE(pitch=3, hip=(35, -18), knee=(20, 20)), _LUNGE],
    ],
    "side lunge": [[p.WIDE, p.WIDE(pitch=35, hip=(105, 40), knee=(100, 3), leg_out=(20, 42))]],
    "step-up": [_there_and_back(p.STAND, _STEPPING, _ON_STEP, p.ON_LEFT("left_foot@0.25"))],
    "sit to stand": [_there_and_back(p.SEATED, _RISING, p.STAND(leg_out=5))],
    "heel slide": [[_SLIDING, _SLIDING(hip=(58, 0), knee=(118, 0), leg_turn=(0, 18))]],
    "knee extension": [
        [p.SEATED, p.SEATED("right_foot hips@0.44", knee=(6, 88))],
        [p.SEATED("hips@0.6", pitch=-18, knee=bent) for bent in (92, 8)],
    ],
    "deadlift": [[_ARMS_DOWN, p.HINGED], [_ARMS_DOWN, p.HINGED(hip=118, knee=70, ankle=15)]],
    "sit-up": [
        [p.HOOK, _CURLED(shoulder=70)],
        [p.HOOK | p.IDLE_ARMS[3], _CURLED | p.IDLE_ARMS[3]],
        [p.HOOK | p.IDLE_ARMS[6], _CURLED | p.IDLE_ARMS[6]],
        [p.HOOK, p.HOOK("hips feet", spine=40, neck=25, shoulder=35)],
        [p.SUPINE(shoulder=165), p.BOAT],
        [p.SUPINE, p.LONG_SIT(pitch=-8, spine=35, hip=82, shoulder=75)],
    ],
    "bridge": [
        [p.HOOK, p.BRIDGE],
        [p.HOOK, p.BRIDGE, p.BRIDGE("shoulders right_foot", hip=(15, 0), knee=(5, 100)), p.BRIDGE],
        [p.WHEEL_START, p.WHEEL],
    ],
    "knee lift": [_both_sides(p.STAND, p.ON_LEFT(hip=(0, 90), knee=(4, 95)))],
    "straight leg raise": [
        [p.SUPINE, _HEELS_UP(hip=(65, 0))],
        [p.HOOK("hips shoulders right_foot", hip=(h, 52), knee=(2, 112)) for h in (2, 55)],
        [p.SUPINE, p.SUPINE("hips shoulders", hip=85, leg_turn=0)],
        [p.STAND, p.ON_LEFT(hip=(0, 65), knee=4, pitch=-8)],
    ],
    "push-up": [
        [p.PLANK, p.LOW_PLANK],
        [p.PLANK(arm_out=22), p.LOW_PLANK(arm_out=70, shoulder=-10, elbow=100)],
        [_KNEES_DOWN, _KNEES_DOWN(pitch=84, shoulder=-15, arm_out=40, elbow=110)],
        [
            p.PLANK("toes hands@0.6", pitch=48),
            p.LOW_PLANK("toes hands@0.6", pitch=62, shoulder=-10, ankle=18),
        ],
    ],
    "pull-up": [
        [p.HANG, p.HANG(pitch=-12, shoulder=15, arm_out=35, arm_turn=70, elbow=138, hip=22)],
        [
            p.HANG(shoulder=168, arm_out=8, arm_turn=0, knee=60),
            p.HANG(pitch=-14, shoulder=25, arm_out=12, arm_turn=0, elbow=140, knee=70),
        ],
    ],
    "bench press": [
        [p.BENCH(shoulder=88, arm_out=14, elbow=6), p.BENCH(shoulder=-20, arm_out=58, elbow=108)],
        [
            p.BENCH("hips@0.45 feet", pitch=-55, hip=32, shoulder=up, arm_out=out, elbow=bent)
            for up, out, bent in ((120, 14, 8), (-5, 55, 115))
        ],
    ],
    "overhead press": [
        [_RACKED, _PRESSED],
        [
            _RACKED(shoulder=35, arm_out=22, arm_turn=25, elbow=140),
            _PRESSED(shoulder=165, arm_out=18, arm_turn=20),
        ],
        [p.SEATED | pose | p.SEATED for pose in (_RACKED, _PRESSED)],
    ],
    "row": [
        [p.HINGED, p.HINGED(shoulder=-25, arm_out=20, elbow=95, reach=-15)],
        [
            p.HINGED(pitch=65, shoulder=(up, 75), elbow=(bent, 5))
            for up, bent in ((72, 8), (-25, 90))
        ],
        [p.LONG_SIT(shoulder=80, elbow=5, knee=30), p.LONG_SIT(shoulder=-30, elbow=105, knee=25)],
    ],
    "curl": [
        [_ARMS_DOWN, _ARMS_DOWN(shoulder=15, elbow=135)],
        _both_sides(_ARMS_DOWN, _ARMS_DOWN(shoulder=(15, 0), elbow=(135, 10))),
    ],
    "dip": [
        [p.ON_BARS, p.ON_BARS(pitch=28, shoulder=-55, arm_out=20, elbow=100)],
        [
            p.CRAB("heels hands@0.44", pitch=-15, hip=50, knee=30, shoulder=-22),
            p.CRAB("heels hands@0.44", pitch=-5, hip=85, knee=40, shoulder=-70, elbow=90),
        ],
    ],
    "shoulder abduction": [
        [_ARMS_DOWN, _ARMS_DOWN(arm_out=out, arm_turn=50)] for out in (95, 165, (160, 6))
    ],
    "shoulder flexion": [[_ARMS_DOWN, _ARMS_DOWN(shoulder=up)] for up in (100, 165, (160, 0))],
    "shoulder extension": [[_ARMS_DOWN, _ARMS_DOWN(shoulder=(-50, 0))]],
    "shoulder scaption": [[_ARMS_DOWN, _ARMS_DOWN(shoulder=100, arm_out=52)]],
    "shoulder rotation": [
        [_ARMS_DOWN(elbow=90, arm_turn=turn) for turn in (-45, 60)],
        [_ARMS_DOWN(elbow=90, arm_out=85, arm_turn=turn) for turn in (-30, 85)],
    ],
    "jumping jack": [
        _there_and_back(
            _ARMS_DOWN("toes", knee=25, hip=15),
            _ARMS_DOWN("~toes@0.06", 0.22, arm_out=85, arm_turn=40, leg_out=10, ankle=-25),
            _PRESSED("toes", leg_out=20, knee=25, hip=15, elbow=25),
        )
    ],
    "hip abduction": [
        [p.STAND, p.ON_LEFT(hip=0, knee=3, tilt=-8, leg_out=(-10, 35))],
        [p.ON_SIDE(hip=(5, 35), knee=(3, 60), leg_out=(out, 0)) for out in (-8, 38)],
        [p.ON_SIDE(hip=45, knee=90, leg_out=(a, 0), leg_turn=(a, 0)) for a in (-8, 35)],
    ],
    "heel raise": [[p.STAND, p.TIPTOE]],
    "burpee": [
        [p.STAND, p.CROUCH, p.PLANK, p.LOW_PLANK, p.PLANK, p.CROUCH, _TAKE_OFF, _APEX],
        _there_and_back(p.REACH, p.CROUCH, p.PLANK),
        _there_and_back(p.STAND, p.CROUCH, p.PLANK),
    ],
    "jump": [_there_and_back(_ARMS_DOWN, _DIP, _TAKE_OFF, _APEX)],
    "plank": [[p.PLANK], [p.FOREARM_PLANK], [p.FOREARM_PLANK, p.PLANK]],
    "side plank": [
        [p.SIDE_PLANK],
        [p.SIDE_PLANK("right_ankle right_hand", tilt=66, arm_out=(100, 70), elbow=4)],
        [p.SIDE_PLANK, p.SIDE_PLANK(arm_out=(110, 78), elbow=(5, 90))],
    ],
    "wall sit": [
        [p.SEATED("feet hips@0.42", pitch=0, spine=0, hip=85)],
        [p.SEATED("feet hips@0.58", pitch=0, spine=0, hip=62, knee=66)],
    ],
    "single-leg stance": [
        [p.ON_LEFT],
        [p.ON_LEFT(hip=(0, 5), knee=(4, 90))],
        [p.ON_LEFT(hip=(0, 65), knee=(4, 85))],
    ],
    "crawl": [
        _crawl(p.ALL_FOURS, "knee", 20),
        _crawl(p.ALL_FOURS(ankle=0, spine=12), "knee", 28),
        _crawl(p.BEAR, "toe", 22),
    ],
    "bird dog": [
        _both_sides(
            p.ALL_FOURS,
            p.ALL_FOURS("left_knee right_hand", hip=(82, -5), knee=(92, 5), shoulder=(168, 85)),
        ),
        [
            p.ALL_FOURS(pitch=62, spine=40, hip=62, neck=35),
            p.ALL_FOURS(pitch=98, spine=-30, hip=98),
        ],
    ],
    "mountain climber": [_both_sides(p.PLANK("right_toe hands", hip=(115, 15), knee=(120, 10)))],
    "dead bug": [
        _both_sides(_DEAD_BUG, _DEAD_BUG(hip=(12, 90), knee=(5, 90), shoulder=(90, 168))),
        _both_sides(_DEAD_BUG(hip=(25, 110), knee=(10, 110), spine=25) | p.IDLE_ARMS[6]),
    ],
    "side bend": [[p.STAND(leg_out=7), p.STAND(leg_out=(0, 14), tilt=8, bend=28)]],
    "back extension": [
        [p.PRONE(shoulder=170), p.PRONE("hips", pitch=80, spine=-20, hip=-22, shoulder=175)],
        [p.PRONE, p.COBRA],
    ],
    "prone knee bend": [[p.PRONE("hips shoulders knees", knee=(bent, 3)) for bent in (3, 110)]],
    "hanging leg raise": [[p.HANG, p.HANG(pitch=-25, hip=90, knee=bent)] for bent in (10, 100)],
    "muscle-up": [
        _there_and_back(
            p.HANG,
            p.HANG(passed=0.45, pitch=-25, shoulder=40, arm_out=30, elbow=110, hip=55, knee=30),
            p.HANG(passed=0.45, pitch=45, shoulder=-35, arm_out=35, arm_turn=0, elbow=115, hip=70),
            p.ON_BARS("hands@2.25", pitch=18, shoulder=25, hip=35, knee=15),
        )
    ],
    "cycling": [
        _both_sides(
            _SADDLE(passed=0.2, hip=(108, 62), knee=(110, 35)),
            _SADDLE(passed=0.2, hip=(98, 78), knee=(62, 85)),
        )
    ],
    "vault": [
        [
            _DIP(hip=(85, 20), knee=(60, 40)),
            p.CROUCH("hands@1.0", 0.3, pitch=85, hip=60, knee=50, ankle=-25, shoulder=110),
            p.CROUCH("hands@1.0", 0.3, pitch=45, hip=135, knee=130, shoulder=30, leg_out=8),
            _APEX(passed=0.3, hip=45, knee=50, shoulder=10, arm_out=35),
        ]
    ],
    "handstand": [
        _there_and_back(
            p.REACH(hip=(35, -10)),
            p.DOWN_DOG("left_toe hands", 0.4, hip=(115, 10), knee=(35, 10), shoulder=140),
            p.HANDSTAND,
        )
    ],
    "forward roll": [
        [p.CROUCH, _BALL(pitch=130, shoulder=150), _BALL(pitch=205, knee=70), _BALL(pitch=285)]
    ],
    "cartwheel": [[_STAR(tilt=a, hip=60 * (a % 180 > 0)) for a in (0, 70, 125, 180, 235, 290)]],
    "log roll": [[_LOG(turn=turn) for turn in (0, 90, 180, 270)]],
}
