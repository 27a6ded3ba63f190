"""Attention pooling and a classifier: one network, or one for each rater side by side."""

from torch import Tensor, nn

from gradepanel_training.networks.attention import AttentionPooling
from gradepanel_training.networks.layers import Perceptron
from gradepanel_training.networks.shape import Shape


class Classifier(nn.Module):
    """A head from tiles B × N × F to log-probabilities B × M × A, and attention B × M × N.

    With one layer this is the virtual rater of Grove et al. 2026; with three, the baseline network of
    Linmans et al. 2024, whose first BatchNorm is replaced by fixed standardisation of the tiles.
    """

    def __init__(self, members: int, features: int, answers: int, shape: Shape) -> None:
        super().__init__()
        self.pooling = AttentionPooling(members, features, shape.attention_units)
        self.feature_dropout = nn.Dropout(shape.feature_dropout)
        width = shape.width or features
        self.classifier = Perceptron(members, features, width, answers, shape.layers, shape.dropout)

    def forward(self, tiles: Tensor, real: Tensor | None, noise: Tensor) -> tuple[Tensor, Tensor]:
        pooled, attention = self.pooling(tiles, real)
        return self.classifier(self.feature_dropout(pooled)).log_softmax(dim=-1), attention
