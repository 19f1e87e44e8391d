"""Named poses: angles as in figure.py, and what touches the floor, a seat or a bar."""

from dataclasses import dataclass, field

Angle = float | tuple[float, float]  # both sides, or left and right


@dataclass(frozen=True)
class Pose:
    """`on` lists the parts that bear weight: "feet", "left_hand", "hips@0.45" for a seat of that
    height, or "~left_heel" for one that slides. The rest of the body only keeps off the floor."""

    on: str = ""
    angles: dict[str, Angle] = field(default_factory=dict)
    #: If not 0, the pose is passed in mid-movement, this many seconds from its neighbours.
    passed: float = 0

    def __call__(self, on: str | None = None, passed: float = 0, **angles: Angle) -> "Pose":
        """This pose with some changes."""
        return Pose(self.on if on is None else on, self.angles | angles, passed)

    def __or__(self, other: "Pose") -> "Pose":
        """This pose with the other's angles."""
        return Pose(self.on, self.angles | other.angles, self.passed)


POSE = Pose()

#: What arms do that an exercise says nothing of.
IDLE_ARMS = [
    POSE(shoulder=0, arm_out=8, arm_turn=-20, elbow=14),
    POSE(shoulder=10, arm_out=10, arm_turn=-20, elbow=25),
    POSE(shoulder=-25, arm_out=38, arm_turn=-65, elbow=95),  # on the hips
    POSE(shoulder=35, arm_out=8, arm_turn=-55, elbow=125),  # crossed
    POSE(shoulder=30, arm_out=15, arm_turn=-35, elbow=115),  # clasped
    POSE(shoulder=85, arm_out=5, arm_turn=-30, elbow=10),
    POSE(shoulder=25, arm_out=115, arm_turn=80, elbow=130),  # behind the head
    POSE(shoulder=-15, arm_out=45, arm_turn=100, elbow=125),  # a bar on the back
    POSE(shoulder=0, arm_out=70, arm_turn=0, elbow=12),
]

#: Added to the poses of someone who is stooped, weak or unsteady.
CROUCHED = POSE(pitch=14, spine=10, hip=38, knee=42, ankle=18, neck=-10)

STAND = POSE("feet", leg_out=2, leg_turn=6, knee=2)
WIDE = STAND(leg_out=26, leg_turn=15)
ON_LEFT = STAND("left_foot", leg_out=(-5, 5), hip=(0, 15), knee=(4, 40))
SQUAT = STAND(pitch=35, spine=8, hip=115, knee=115, ankle=30, leg_out=18, leg_turn=5, neck=-15)
MINI_SQUAT = STAND(pitch=20, spine=4, hip=66, knee=72, ankle=26, leg_out=8, neck=-8)
HINGED = STAND(pitch=60, spine=12, hip=90, knee=35, ankle=6, neck=-15, shoulder=70, elbow=5)
FOLDED = STAND(pitch=105, spine=40, hip=118, knee=8, shoulder=140, elbow=15, neck=15)
CROUCH = POSE("toes hands", pitch=55, spine=30, hip=135, knee=140, ankle=25, shoulder=85, elbow=5)
REACH = STAND(shoulder=170, arm_out=8, elbow=8, spine=-12, neck=-12)
TIPTOE = STAND("toes", ankle=-35)
SEATED = POSE("feet hips@0.44", pitch=-8, spine=14, hip=76, knee=88, leg_out=8)
HANG = POSE("hands@2.25", arm_out=158, arm_turn=90, elbow=8, shrug=12, ankle=-30, hip=8, knee=15)
ON_BARS = POSE("hands@1.25", pitch=10, shoulder=8, arm_out=12, elbow=6, hip=15, knee=45, ankle=-30)

SUPINE = POSE("hips shoulders heels", pitch=-90, ankle=-25, leg_out=4, leg_turn=18, arm_out=18)
HOOK = SUPINE("hips shoulders feet", hip=52, knee=112, ankle=-30, leg_turn=0)
BRIDGE = HOOK("shoulders feet", pitch=-120, hip=0, knee=100, ankle=-10, shoulder=-32, neck=35)
WHEEL = POSE("feet hands", pitch=-100, spine=-50, hip=-30, knee=70, ankle=-15, shoulder=195)
WHEEL = WHEEL(arm_out=12, elbow=20, neck=-30, leg_out=10)
WHEEL_START = HOOK(hip=60, knee=130, shoulder=150, arm_out=15, elbow=130)
TUCKED = SUPINE("waist shoulders", pitch=-110, spine=25, hip=120, knee=130, shoulder=45, elbow=50)
CANDLE = SUPINE("shoulders elbows", pitch=-160, hip=20, shoulder=-65, elbow=90, neck=50, nod=25)
PLOUGH = CANDLE("shoulders toes", pitch=-200, spine=35, hip=95, elbow=5, ankle=5)
BENCH = HOOK("hips@0.43 shoulders@0.43 feet", hip=-2, knee=85, ankle=0, leg_out=18)

LONG_SIT = POSE("hips heels", pitch=-18, spine=25, hip=72, knee=3, ankle=-15, shoulder=20, elbow=35)
PROPPED = LONG_SIT("hips heels hands", pitch=-38, spine=15, hip=52, shoulder=-50, elbow=5)
HOOK_SIT = LONG_SIT("hips feet", pitch=-25, spine=35, hip=115, knee=110, shoulder=55, elbow=30)
CROSS_LEGGED = LONG_SIT("hips ankles", hip=85, leg_out=48, leg_turn=75, knee=135, ankle=-35)
SIDE_SIT = CROSS_LEGGED("right_hip knees", leg_out=(20, 40), leg_turn=(-45, 70), hip=(45, 85))
BOAT = LONG_SIT("hips", pitch=-50, spine=20, hip=85, knee=20, shoulder=60, elbow=5)
CRAB = POSE("feet hands", pitch=-70, hip=30, knee=100, shoulder=-65, elbow=3, neck=30, leg_out=8)

PRONE = POSE("hips shoulders toes", pitch=90, ankle=-55, leg_out=4, arm_out=20, neck=-15)
PLANK = POSE("toes hands", pitch=72, shoulder=72, arm_out=8, elbow=4, ankle=5, leg_out=3)
LOW_PLANK = PLANK(pitch=86, shoulder=-20, arm_out=35, elbow=115, reach=-12)
FOREARM_PLANK = PLANK("toes elbows hands", pitch=83, shoulder=85, elbow=88, arm_turn=-18, hip=8)
COBRA = PRONE("hips toes hands", pitch=62, spine=-35, hip=-25, shoulder=25, arm_out=12, elbow=45)
SPHINX = COBRA("hips toes elbows hands", pitch=72, spine=-25, hip=-15, shoulder=50, elbow=88)
DOWN_DOG = PLANK(pitch=135, hip=95, knee=8, shoulder=168, ankle=25, shrug=8)
ALL_FOURS = PLANK("knees toes hands", pitch=82, hip=82, knee=92, shoulder=85, ankle=-50, neck=-15)
BEAR = ALL_FOURS("toes hands", pitch=98, hip=100, knee=80, shoulder=105, ankle=25)
CHILD = ALL_FOURS(pitch=85, spine=35, hip=140, knee=152, shoulder=170, elbow=20, leg_out=12, neck=0)
KNEEL = POSE("knees toes", knee=92, ankle=-50, leg_out=4, elbow=15, arm_out=8)
ON_HEELS = KNEEL(hip=68, knee=156, spine=8, shoulder=15, elbow=45)
HALF_KNEEL = KNEEL("left_foot right_knee right_toe", hip=(85, -5), knee=(90, 92), ankle=(5, 0))
LOW_LUNGE = PLANK("left_foot right_toe hands", pitch=68, hip=(140, 0), knee=(100, 15), ankle=15)

ON_SIDE = POSE("right_hip right_shoulder right_knee", tilt=88, hip=30, knee=45, leg_out=(-10, 0))
ON_SIDE = ON_SIDE(shoulder=(30, 100), elbow=(70, 90), ankle=-20)
SIDE_PLANK = POSE("right_ankle right_elbow", tilt=76, leg_out=-4, arm_out=(25, 78), elbow=(60, 90))
HANDSTAND = POSE("hands", pitch=180, shoulder=172, arm_out=6, elbow=4, ankle=-40, neck=-25, shrug=8)

#: Poses that people hold on a mat, and move between in any order.
ON_THE_MAT = [
    *(STAND, SQUAT, HINGED, FOLDED, CROUCH, REACH, SUPINE, HOOK, BRIDGE, WHEEL, WHEEL_START),
    *(TUCKED, CANDLE, PLOUGH, LONG_SIT, PROPPED, HOOK_SIT, CROSS_LEGGED, SIDE_SIT, BOAT, CRAB),
    *(PRONE, PLANK, LOW_PLANK, FOREARM_PLANK, COBRA, SPHINX, DOWN_DOG, ALL_FOURS, BEAR, CHILD),
    *(KNEEL, ON_HEELS, HALF_KNEEL, LOW_LUNGE, ON_SIDE, SIDE_PLANK),
    FOLDED("feet hands", knee=25, hip=130),
    FOLDED(pitch=85, spine=10, hip=95, shoulder=60),
    FOLDED("feet hands", leg_out=35, shoulder=130, elbow=50),
    WIDE(tilt=65, bend=15, leg_out=(-15, 70), leg_turn=(0, 70), arm_out=88),  # triangle
    WIDE(leg_out=(35, 62), leg_turn=(0, 80), knee=(0, 70), arm_out=88),  # warrior
    WIDE(
        tilt=55, leg_out=(-10, 75), hip=(0, 70), leg_turn=(0, 55), knee=(0, 85), arm_out=(160, 50)
    ),
    REACH(hip=(65, -28), knee=(70, 8), pitch=8, ankle=(5, 30)),
    REACH(pitch=-15, spine=-35, hip=-22, knee=15),
    REACH(pitch=35, hip=90, knee=75, ankle=25),
    ON_LEFT(pitch=82, hip=(88, 0), knee=4, shoulder=165, elbow=5),
    ON_LEFT(pitch=55, spine=-25, hip=(60, -35), knee=(4, 100), shoulder=(140, -65), elbow=8),
    ON_LEFT(hip=(0, 35), leg_out=(-5, 45), leg_turn=(0, 70), knee=(2, 135), shoulder=165, elbow=30),
    DOWN_DOG("left_toe hands", hip=(98, -5), knee=(8, 20)),
    COBRA("toes hands", pitch=45, spine=-35, hip=-32, shoulder=10, elbow=4),
    PRONE("hips", pitch=78, spine=-30, hip=-28, knee=95, shoulder=-55, arm_out=10),  # bow
    LOW_LUNGE(
        "left_foot right_knee right_toe", pitch=25, spine=-20, hip=(105, -25), knee=(105, 50)
    ),
    LOW_LUNGE("left_knee right_knee hands", hip=(125, -18), leg_out=(30, 0), leg_turn=(75, 0)),
    KNEEL(pitch=-25, spine=-45, hip=-30, shoulder=-60, neck=-35),  # camel
    LONG_SIT(pitch=30, spine=45, hip=120, shoulder=140, elbow=20),
    LONG_SIT(pitch=15, spine=35, hip=105, leg_out=45, shoulder=110),
    LONG_SIT(hip=(125, 72), knee=(125, 3), twist=45, shoulder=(-45, 50), elbow=(5, 60)),
    LONG_SIT(pitch=20, spine=40, hip=110, leg_out=(50, 5), leg_turn=(75, 0), knee=(140, 3)),
    SUPINE("hips shoulders", hip=88, knee=12, arm_out=40),
    SUPINE("shoulders", turn=55, twist=-50, hip=80, knee=90, arm_out=85),
    SIDE_PLANK("right_ankle right_hand", tilt=66, arm_out=(100, 70), elbow=4),
    SIDE_PLANK("right_hip right_ankle right_elbow", tilt=65, bend=-20, hip=25, knee=40),
    ALL_FOURS("knees toes elbows hands", pitch=108, hip=105, shoulder=115, elbow=90),
    CRAB("heels hands", pitch=-68, hip=8, knee=4, ankle=-40),
]
