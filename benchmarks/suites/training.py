"""A training step of PyTorch Geometric models, with and without `accelerate`. Python's own time counts."""

import argparse
import copy
import json
import re
import time
from collections.abc import Callable
from typing import Any

import torch
from torch_geometric import nn, utils

from atomsmith.arrays.geometric import accelerate

WIDTH, CLASSES, ROUNDS, STEPS = 128, 16, 5, 3
TARGETS = {"eager": {"SAGE": 1.8, "GCN": 1.8, "GAT": 1.15, "PNA": 1.15, "GIN": 0.97}}
TARGETS["deterministic"] = {"SAGE": 4, "GCN": 4, "GAT": 2.5, "PNA": 4}


def power_law(nodes: int = 100_000, edges: int = 1_000_000) -> torch.Tensor:
    chances = torch.arange(1.0, nodes + 1, device="cuda") ** -0.75
    ends = torch.randperm(nodes, device="cuda")[torch.multinomial(chances, edges, True).view(2, -1)]
    result: torch.Tensor = utils.add_remaining_self_loops(utils.to_undirected(ends), num_nodes=nodes)[0]
    return result


def rings(molecules: int = 128, atoms: int = 20) -> torch.Tensor:
    atom = torch.arange(molecules * atoms, device="cuda")
    result: torch.Tensor = utils.to_undirected(torch.stack([atom, atom - atom % atoms + (atom + 1) % atoms]))
    return result


def layer_of(kind: str, edges: torch.Tensor) -> Any:
    if kind == "PNA":
        degrees = edges[1].cpu().bincount().bincount()
        return nn.PNAConv(64, 64, ["mean", "min", "max", "std"], ["identity", "amplification"], degrees)
    return {
        "SAGE": nn.SAGEConv(WIDTH, WIDTH),
        "GCN": nn.GCNConv(WIDTH, WIDTH, normalize=False),
        "GAT": nn.GATConv(WIDTH, WIDTH // 4, 4, add_self_loops=False),
        "GIN": nn.GINConv(torch.nn.Linear(WIDTH, WIDTH)),
    }[kind]


def trainer(model: Any, x: torch.Tensor, *graph: torch.Tensor) -> Callable[[], tuple[float, float]]:
    """Its calls give the microseconds of a step, and the last step's loss."""
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    classes = x[:, :CLASSES].argmax(1)

    def run() -> tuple[float, float]:
        losses = []
        start = time.perf_counter()
        for _ in range(STEPS):
            optimiser.zero_grad()
            features = model[0](x)
            for layer in model[1:-1]:
                features = torch.nn.functional.silu(layer(features, *graph))
            losses.append(torch.nn.functional.cross_entropy(model[-1](features), classes))
            losses[-1].backward()
            optimiser.step()
        torch.cuda.synchronize()
        return 1e6 * (time.perf_counter() - start) / STEPS, losses[-1].item()

    return run


def measure(name: str, kind: str, target: float) -> None:
    torch.manual_seed(1)
    edges, hidden = rings() if kind == "GIN" else power_law(), 64 if kind == "PNA" else WIDTH
    x = torch.randn(int(edges.max()) + 1, WIDTH, device="cuda")
    layers = [torch.nn.Linear(WIDTH, hidden), *(layer_of(kind, edges) for _ in range(2))]
    model = torch.nn.ModuleList([*layers, torch.nn.Linear(hidden, CLASSES)]).cuda()
    weights = [utils.degree(edges[0])[edges].prod(0).rsqrt()] if kind == "GCN" else []
    contenders = [
        ("atomsmith", 0.0, trainer(accelerate(copy.deepcopy(model)), x, edges, *weights)),
        ("PyG", target, trainer(copy.deepcopy(model), x, edges, *weights)),
    ]
    if kind in ("SAGE", "GCN"):
        matrix = utils.to_torch_csr_tensor(edges.flip(0), *weights, size=len(x))
        contenders.append(("PyG with CSR", float("eager" in name), trainer(copy.deepcopy(model), x, matrix)))
    torch.use_deterministic_algorithms("deterministic" in name)
    rounds = [[run() for *_, run in contenders] for _ in range(1 + ROUNDS)]
    torch.use_deterministic_algorithms(False)
    first_losses = [loss for _, loss in rounds[0]]
    records = [
        {
            "name": who,
            "shape": "",
            "target": goal,
            "samples": [each[number][0] for each in rounds[1:]],
            "error": "" if abs(first_losses[number] / first_losses[1] - 1) < 1e-2 else "the loss differs",
        }
        for number, (who, goal, _) in enumerate(contenders)
    ]
    print(json.dumps({"name": name, "updates": edges.shape[1], "contenders": records}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="")
    pattern = parser.parse_args().filter
    torch.set_float32_matmul_precision("high")
    torch.utils.deterministic.fill_uninitialized_memory = False
    for mode, targets in TARGETS.items():
        for kind, target in targets.items():
            if re.search(pattern, name := f"a step of {kind}, {mode}"):
                print(json.dumps({"started": name}), flush=True)
                measure(name, kind, target)


if __name__ == "__main__":
    main()
