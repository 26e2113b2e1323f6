"""A training step of PyTorch Geometric models, with and without `accelerate`. Python's own time counts."""

import copy
import time
from collections.abc import Callable
from typing import Any

import torch
from rounds import Contender, WrongResultError, measure, selected
from torch_geometric import nn, utils

from atomsmith.arrays.geometric import accelerate

WIDTH, CLASSES, ROUNDS, STEPS = 128, 16, 5, 3
TARGETS = {"eager": {"SAGE": 1.8, "GCN": 1.8, "GAT": 1.15, "PNA": 1.15, "GIN": 0.97}}
TARGETS["deterministic"] = {"SAGE": 4, "GCN": 4, "GAT": 2.5, "PNA": 4}
TARGETS["compiled"] = dict.fromkeys(TARGETS["eager"], 0.97)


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


def trainer(
    model: Any, mode: str, first_losses: list[float], x: torch.Tensor, *graph: torch.Tensor
) -> Callable[[], float]:
    """Its calls give the microseconds of a step. The first must end with the loss of the other contenders."""
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    classes = x[:, :CLASSES].argmax(1)

    def loss_of() -> Any:
        features = model[0](x)
        for layer in model[1:-1]:
            features = torch.nn.functional.silu(layer(features, *graph))
        return torch.nn.functional.cross_entropy(model[-1](features), classes)

    forward = torch.compile(loss_of) if mode == "compiled" else loss_of

    def run() -> float:
        is_first = not optimiser.state
        start = time.perf_counter()
        for _ in range(STEPS):
            optimiser.zero_grad()
            (loss := forward()).backward()
            optimiser.step()
        torch.cuda.synchronize()
        microseconds = 1e6 * (time.perf_counter() - start) / STEPS
        if is_first:
            first_losses.append(loss.item())
            if not abs(first_losses[-1] / first_losses[0] - 1) < 1e-2:
                raise WrongResultError("the loss differs")
        return microseconds

    return run


def compare(kind: str, mode: str, target: float) -> None:
    if not selected(name := f"a step of {kind}, {mode}"):
        return
    torch.manual_seed(1)
    torch.compiler.reset()
    edges, hidden = rings() if kind == "GIN" else power_law(), 64 if kind == "PNA" else WIDTH
    x = torch.randn(int(edges.max()) + 1, WIDTH, device="cuda")
    layers = [torch.nn.Linear(WIDTH, hidden), *(layer_of(kind, edges) for _ in range(2))]
    model = torch.nn.ModuleList([*layers, torch.nn.Linear(hidden, CLASSES)]).cuda()
    weights = [utils.degree(edges[0])[edges].prod(0).rsqrt()] if kind == "GCN" else []
    losses: list[float] = []
    contenders = [
        Contender("atomsmith", trainer(accelerate(copy.deepcopy(model)), mode, losses, x, edges, *weights)),
        Contender("PyG", trainer(copy.deepcopy(model), mode, losses, x, edges, *weights), target),
    ]
    if kind in ("SAGE", "GCN") and mode != "compiled":
        matrix = utils.to_torch_csr_tensor(edges.flip(0), *weights, size=len(x))
        on_matrix = trainer(copy.deepcopy(model), mode, losses, x, matrix)
        contenders.append(Contender("PyG with CSR", on_matrix, float(mode == "eager")))
    torch.use_deterministic_algorithms(mode == "deterministic")
    measure(name, edges.shape[1], contenders, ROUNDS)
    torch.use_deterministic_algorithms(False)


def main() -> None:
    torch.set_float32_matmul_precision("high")
    torch.utils.deterministic.fill_uninitialized_memory = False
    for mode, targets in TARGETS.items():
        for kind, target in targets.items():
            compare(kind, mode, target)


if __name__ == "__main__":
    main()
