"""The lifting network and its loss. cpp/capture/src/lift/network.cpp runs the same layers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bodies import TO_LINKS
from limbwise import _core
from samples import PATCH, ROLL

WIDTH, HIDDEN, DETAIL, HEAD = 256, 224, 96, 96
DILATIONS = (1, 1, 2, 4, 8, 2, 1)
# Ray corrections, depths, three kinds of spread, distance, up, velocity, contact and height.
OUTPUTS = (36, 18, 18, 17, 18, 1, 3, 3, 4, 1)

CORNERS = ([6, 7, 0, 1, 0, 1, 6, 7], [0, 1, 2, 3, 6, 7, 8, 9], [2, 3, 4, 5, 8, 9, 10, 11])
LINKS = torch.tensor(TO_LINKS, dtype=torch.float32)
LINK_ENDS = LINKS.abs().T / 2
JOINT_WEIGHTS = torch.tensor([1.0] * 12 + [0.5] * 2 + [0.25] * 4)
LINK_WEIGHTS = torch.tensor([1.0, 1, 0.5, 1, 1, 1, 1, 1.5, 1.5, 1.5, 1.5, 1, 1, 0.2, 0, 0.2, 0.2])


def gated(values: Tensor) -> Tensor:
    gate, signal = values.chunk(2, dim=-1)
    return functional.silu(gate) * signal


def normalised(values: Tensor) -> Tensor:
    return values * torch.rsqrt(values.square().mean(dim=-1, keepdim=True) + 1e-6)


class Block(nn.Module):
    """A gated layer over one patch, and half the channels of an earlier and a later one."""

    def __init__(self, dilation: int, half: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.shared = slice(half * WIDTH // 2, (half + 1) * WIDTH // 2)
        self.expand = nn.Linear(2 * WIDTH, 2 * HIDDEN)
        self.reduce = nn.Linear(HIDDEN, WIDTH)

    def forward(self, state: Tensor, clip: Tensor, looks_ahead: Tensor) -> Tensor:
        own, step = normalised(state), self.dilation
        shared = own[:, self.shared]
        earlier = shared.roll(step, 0) * (clip.roll(step) == clip)[:, None]
        later = shared.roll(-step, 0) * ((clip.roll(-step) == clip) & looks_ahead)[:, None]
        return state + self.reduce(gated(self.expand(torch.cat([own, earlier, later], dim=1))))


class Lifter(nn.Module):
    """Deep layers run once a patch of four ticks; a shallow head restores each tick."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(PATCH * _core.capture.FEATURES, WIDTH)
        self.blocks = nn.ModuleList(Block(step, i % 2) for i, step in enumerate(DILATIONS))
        self.unpack = nn.Linear(WIDTH, PATCH * DETAIL)
        self.head = nn.Linear(DETAIL + _core.capture.FEATURES, 2 * HEAD)
        self.output = nn.Linear(DETAIL + _core.capture.FEATURES + HEAD, sum(OUTPUTS))
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, features: Tensor, clip: Tensor, causal: Tensor) -> Tensor:
        state = self.embed(features.reshape(-1, PATCH * _core.capture.FEATURES))
        for block in self.blocks:
            state = block(state, clip[::PATCH], causal[::PATCH] == 0)
        detail = torch.cat([self.unpack(normalised(state)).reshape(-1, DETAIL), features], dim=1)
        return self.output(torch.cat([detail, gated(self.head(detail))], dim=1))


def length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(dim=-1) + 1e-6).sqrt()


def corner_angles(joints: Tensor) -> Tensor:
    """The inner angles of the shoulders, elbows, hips and knees, in radians."""
    a, b = (joints[:, ends] - joints[:, CORNERS[1]] for ends in (CORNERS[0], CORNERS[2]))
    return torch.atan2(length(30 * torch.linalg.cross(a, b)), 30 * (a * b).sum(dim=-1))


def surprise(error: Tensor, log_spread: Tensor) -> Tensor:
    """Least where the spread is the mean error. Spreads are in units of 2 cm."""
    return (error.detach() / 0.02 * torch.exp(-log_spread) + log_spread).mean()


def loss_of(outputs: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The training loss, and each tick's mean error of the twelve limb joints in metres."""
    shift, depth, ray_spread, link_spread, joint_spread, distance, up, velocity, contact, height = (
        outputs.split(OUTPUTS, dim=1)
    )
    truth, size = batch["joints"], batch["size"][:, None, None]
    true_distance = truth[:, 6:8, 2:].mean(dim=1, keepdim=True)
    rays = (batch["features"][:, :36] + 0.5 * shift).reshape(-1, 18, 2) * size
    depth = 0.5 * (depth - depth[:, 6:8].mean(dim=1, keepdim=True))
    depths = true_distance * (1 + size * depth[..., None])
    error = torch.cat([rays * depths, depths], dim=-1) - truth
    ray_error = length((rays - truth[..., :2] / truth[..., 2:]) * true_distance)
    joint_error = length(error - error[:, 6:8].mean(dim=1, keepdim=True))
    link_error = LINKS @ error
    distance_error = 0.3 * distance[:, 0] - (true_distance * size / 0.5).log().flatten()
    continues = batch["clip"].diff() == 0

    sine, cosine = (batch["features"][:, ROLL] + torch.tensor([0, 1])).T
    picture_up = torch.stack([-sine, -cosine, torch.zeros_like(sine)], dim=1)
    # What cannot be known, such as a limb outside the picture, must not drown what can.
    knowable = 1.3 / (1 + 0.16 * joint_spread.detach().exp())
    weights = JOINT_WEIGHTS * knowable
    angle_error = (corner_angles(truth + error) - corner_angles(truth)).abs()

    loss = (
        (joint_error * weights).mean()
        + 0.6 * (length(link_error) * LINK_WEIGHTS * (knowable @ LINK_ENDS)).mean()
        + 0.5 * (angle_error * knowable[:, CORNERS[2]]).mean()
        + 0.3 * (ray_error * weights).mean()
        + 0.7 * (length(error.diff(dim=0)) * weights[1:] * continues[:, None]).mean()
        + 0.12 * distance_error.abs().mean()
        + 0.3 * (distance_error.diff().abs() * continues).mean()
        + 0.12 * length(0.5 * up + picture_up - batch["up"]).mean()
        + 0.03 * length(velocity - batch["velocity"]).mean()
        + 0.015 * functional.binary_cross_entropy_with_logits(3 * contact, batch["contact"])
        + 0.03 * (0.9 + 0.3 * height[:, 0] - batch["height"]).abs().mean()
        + 0.006 * surprise(ray_error, ray_spread)
        + 0.008 * surprise(link_error[..., 2].abs() + 1e-3, link_spread)
        + 0.008 * surprise(joint_error, joint_spread)
    )
    return loss, joint_error[:, :12].detach().mean(dim=1)
