"""Trains a model of GPT-2's smallest size on 1,024 random tokens, and prints each step's seconds.

usage: transformer.py cpu|cuda STEPS [LAYERS]
"""

import sys
import time

import torch
from torch import Tensor, nn
from torch.nn import functional

VOCABULARY, TOKENS, WIDTH, HEADS, LAYERS = 50257, 1024, 768, 12, 12


def block() -> nn.Module:
    return nn.TransformerEncoderLayer(
        WIDTH, HEADS, 4 * WIDTH, dropout=0.0, activation="gelu", batch_first=True, norm_first=True
    )


def loss_of(model: nn.ModuleDict, text: Tensor) -> Tensor:
    mask = nn.Transformer.generate_square_subsequent_mask(TOKENS, text.device)
    x = model["words"](text[None, :-1]) + model["places"].weight
    for layer in model["blocks"]:
        x = layer(x, mask, is_causal=True)
    logits = functional.linear(model["norm"](x), model["words"].weight)
    return functional.cross_entropy(logits[0], text[1:])


def main(device: str, steps: int, layers: int) -> None:
    torch.manual_seed(1)
    model = nn.ModuleDict(
        {
            "words": nn.Embedding(VOCABULARY, WIDTH),
            "places": nn.Embedding(TOKENS, WIDTH),
            "blocks": nn.ModuleList(block() for _ in range(layers)),
            "norm": nn.LayerNorm(WIDTH),
        }
    )
    for table in "words", "places":
        nn.init.normal_(model[table].weight, std=0.02)
    model.to(device)
    text = torch.randint(VOCABULARY, (TOKENS + 1,)).to(device)
    optimiser = torch.optim.AdamW(model.parameters())
    for _ in range(steps):
        start = time.monotonic()
        optimiser.zero_grad()
        loss = loss_of(model, text)
        loss.backward()
        optimiser.step()
        print(loss.item(), time.monotonic() - start, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else LAYERS)
