"""A PyTorch Geometric model that finds the communities of a graph. Two lines move it onto atomsmith."""

import torch
from torch_geometric.nn import SAGEConv, Sequential

from atomsmith.arrays.geometric import accelerate  # The first line.

NODES, EDGES, FEATURES, COMMUNITIES = 4000, 300_000, 64, 4


def train(device: str) -> float:
    """Gives the share of the nodes that the model gets right."""
    torch.manual_seed(0)
    community = torch.arange(NODES, device=device) % COMMUNITIES
    # A node's own features say little, and its neighbours are of its community.
    x = torch.randn(NODES, FEATURES, device=device) + 0.7 * torch.eye(FEATURES, device=device)[community]
    source = torch.randint(NODES, (EDGES,), device=device)
    target = (source + COMMUNITIES * torch.randint_like(source, NODES)) % NODES
    edge_index = torch.stack([source, target])

    layers = [
        (SAGEConv(FEATURES, 64), "x, e -> x"),
        torch.nn.ReLU(),
        (SAGEConv(64, COMMUNITIES), "x, e -> x"),
    ]
    model = Sequential("x, e", layers).to(device)
    accelerate(model)  # The second.

    optimiser = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(20):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(x, edge_index), community).backward()
        optimiser.step()
    return float((model(x, edge_index).argmax(1) == community).float().mean())


if __name__ == "__main__":
    print(f"{train('cuda' if torch.cuda.is_available() else 'cpu'):.1%} of the nodes are right")
