"""The model that looks at nothing, which every other has to beat."""

from torch import Tensor, nn


class Frequencies(nn.Module):
    """A head from tiles B × N × F to the same log-probabilities B × 1 × A for every case,
    and even attention.
    """

    log_shares: Tensor

    def __init__(self, shares: Tensor) -> None:
        super().__init__()
        self.register_buffer("log_shares", shares.log())

    def forward(self, tiles: Tensor, real: Tensor | None, noise: Tensor) -> tuple[Tensor, Tensor]:
        even = tiles.new_zeros(tiles.shape[0], 1, tiles.shape[1]).softmax(dim=-1)
        return self.log_shares.expand(tiles.shape[0], 1, -1), even
