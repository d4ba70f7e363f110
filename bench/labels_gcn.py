"""The GCN of Kipf and Welling (2017), for labels_quality.py. It needs only PyTorch, numpy and scipy.

`labels_gcn.py FOLDER SEED` reads graph.npz, inputs.npz and classes.npy (-1 if unknown), writes chances.npy, and prints
the seconds that it took after the imports. It has 64 hidden units and the paper's other settings, but like the job it
gets no validation labels, so it always trains for 200 epochs.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch.nn import functional

HIDDEN, EPOCHS, DROPOUT = 64, 200, 0.5


def tensor_of(matrix: Any) -> Any:
    listed = matrix.tocoo()
    return torch.sparse_coo_tensor(np.array(listed.coords), listed.data.astype(np.float32), listed.shape).coalesce()


def train(graph: Any, inputs: Any, classes: Any) -> Any:
    half = sp.diags((np.ravel(graph.sum(1)) + 1.0) ** -0.5)
    step = tensor_of(half @ (graph + sp.eye(graph.shape[0])) @ half)
    x = tensor_of(sp.diags(1 / np.maximum(np.ravel(inputs.sum(1)), 1)) @ inputs)
    first = torch.nn.init.xavier_uniform_(torch.empty(x.shape[1], HIDDEN, requires_grad=True))
    second = torch.nn.Linear(HIDDEN, int(classes.max()) + 1)

    def forward(training: bool) -> Any:
        dropped = torch.sparse_coo_tensor(
            x.indices(), functional.dropout(x.values(), DROPOUT, training), x.shape, is_coalesced=True
        )
        hidden = functional.relu(step @ (dropped @ first))
        return step @ second(functional.dropout(hidden, DROPOUT, training))

    adam = torch.optim.Adam([{"params": [first], "weight_decay": 5e-4}, {"params": second.parameters()}], lr=0.01)
    for _ in range(EPOCHS):
        adam.zero_grad()
        functional.cross_entropy(forward(True), torch.from_numpy(classes), ignore_index=-1).backward()
        adam.step()
    return forward(False).softmax(1).detach().numpy()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    torch.sparse.check_sparse_tensor_invariants.disable()  # the default, which warns unless it is chosen
    torch.manual_seed(int(sys.argv[2]))
    loaded = sp.load_npz(folder / "graph.npz"), sp.load_npz(folder / "inputs.npz"), np.load(folder / "classes.npy")
    start = time.perf_counter()
    np.save(folder / "chances.npy", train(*loaded))
    print(time.perf_counter() - start)
