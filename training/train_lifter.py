"""Trains the lifting network on the training split and writes its weight file."""

import argparse
import struct
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from bodies import Troupe
from captures import STATURE, VALIDATION_SUBJECTS, Capture, Performance, read_captures
from generator.performer import repertoire
from limbwise import _core
from muon import Muon
from network import DILATIONS, Lifter, loss_of
from samples import PATCH, Batch, draw_clip, excerpt, film, packed

SIGNATURE = b"LWLIFTER" + struct.pack(f"<{2 + len(DILATIONS)}I", 2, len(DILATIONS), *DILATIONS)
STOCK, USES = 12000, 3


def batches(
    rng: Generator, troupe: Troupe, takes: list[Performance], steps: int, ticks: int
) -> Iterator[dict[str, Tensor]]:
    """Filming a clip costs nearly as much as learning from it, so each serves a few times."""
    stock: deque[Batch] = deque(maxlen=STOCK)
    for step in range(steps):
        # Invented movements guard against learning the captures by heart; they thin out at the
        # end, so that the network finishes on how people really move.
        variety = float(np.interp(step / steps, [0.6, 0.9], [1, 0.55]))
        clips: list[Batch] = []
        total = 0
        while total < ticks:
            if len(stock) < STOCK / 4 or rng.random() < 1 / USES:
                stock.append(clip := draw_clip(rng, troupe, takes, variety))
            else:
                clip = stock[rng.integers(len(stock))]
            clips.append(clip)
            total += len(clip["size"])
        yield {name: torch.from_numpy(values[:ticks]) for name, values in packed(clips).items()}


def as_captured(capture: Capture) -> Performance:
    positions = capture.positions * STATURE / np.median(_core.body.stature(capture.positions))
    return Performance(positions, np.zeros((len(positions), 4)), 0)


def validation_batch(takes: list[Performance], detector: bool, causal: bool) -> dict[str, Tensor]:
    rng = np.random.default_rng(0)
    clips = [
        film(
            rng,
            excerpt(rng, take, min(len(take.positions), 200) // PATCH * PATCH),
            detector,
            causal,
            False,
        )
        for take in takes
    ]
    return {name: torch.from_numpy(values) for name, values in packed(clips).items()}


def errors(model: Lifter, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    return loss_of(model(batch["features"], batch["clip"], batch["causal"]), batch)


def layers_of(model: Lifter) -> list[torch.nn.Linear]:
    return [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]


def read_weights(model: Lifter, path: Path) -> None:
    values = np.frombuffer(path.read_bytes().removeprefix(SIGNATURE), "<f2")
    for layer in layers_of(model):
        values = values[4:]  # the layer's shape
        for part in (layer.weight, layer.bias):
            part.data = torch.tensor(values[: part.numel()]).float().reshape(part.shape)
            values = values[part.numel() :]


def write_weights(model: Lifter, path: Path) -> None:
    """The format is in docs/reference/models.md."""
    parts = [SIGNATURE]
    for layer in layers_of(model):
        parts.append(struct.pack("<2I", layer.out_features, layer.in_features))
        parts += [p.detach().numpy().astype("<f2").tobytes() for p in (layer.weight, layer.bias)]
    path.write_bytes(b"".join(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("weights", type=Path, help="file to write")
    parser.add_argument("--start", type=Path, help="weight file to go on from")
    parser.add_argument("--steps", type=int, default=12000)
    parser.add_argument("--ticks", type=int, default=6144, help="ticks in a batch")
    parser.add_argument("--takes", type=int, default=4000, help="exercises to generate")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--decay", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)

    captures = read_captures(args.mocap, "train")
    held_out = [
        as_captured(capture) for capture in captures if capture.subject in VALIDATION_SUBJECTS
    ]
    taught = [capture for capture in captures if capture.subject not in VALIDATION_SUBJECTS]
    rng = np.random.default_rng(args.seed)
    checks = {
        "markers": validation_batch(3 * held_out, False, False),
        "detector": validation_batch(3 * held_out, True, False),
        "live": validation_batch(3 * held_out, False, True),
        "exercises": validation_batch(repertoire(np.random.default_rng(1000), 100), False, False),
    }
    model = Lifter()
    if args.start:
        read_weights(model, args.start)
    named = dict(model.named_parameters())
    inner = [name for name, p in named.items() if p.ndim == 2 and not name.startswith("output")]
    muon = Muon([named.pop(name) for name in inner], args.decay)
    adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0)
    lessons = batches(rng, Troupe(taught), repertoire(rng, args.takes), args.steps, args.ticks)

    start, recent = time.monotonic(), []
    for step, batch in enumerate(lessons, start=1):
        rate = args.rate * min(step / 40, 1, (args.steps - step) / (0.9 * args.steps) + 0.005)
        loss, error = errors(model, batch)
        model.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        muon.step(rate)
        adam.param_groups[0]["lr"] = rate / 3
        adam.step()
        recent.append(float(error.mean()))
        if step % 250 == 0 or step == args.steps:
            with torch.no_grad():
                scores = [f"{k} {1000 * errors(model, b)[1].mean():.1f}" for k, b in checks.items()]
            progress = f"step {step}, {time.monotonic() - start:.0f} s"
            print(progress, f"mm: training {1000 * np.mean(recent):.1f}", *scores, flush=True)
            recent.clear()
            write_weights(model, args.weights)


if __name__ == "__main__":
    main()
