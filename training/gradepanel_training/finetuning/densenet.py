"""The light DenseNet of Linmans et al. 2024."""

from timm.models.densenet import DenseNet
from torch import Tensor

from gradepanel_training.encoders.backbones import Backbone
from gradepanel_training.encoders.presets import IMAGENET


class LightDenseNet(Backbone):
    """A small DenseNet from images (batch × RGB × height × width) to 240 features.

    The paper gives the 240 features and no layers. Three dense blocks of four layers that each add 32
    channels to a stem of 64, halved between blocks, end at that width.
    """

    pooling = "mean"
    mean, std = IMAGENET

    def __init__(self) -> None:
        super().__init__()
        self.model = DenseNet(growth_rate=32, block_config=(4, 4, 4), num_classes=0)

    def forward(self, images: Tensor) -> Tensor:
        features: Tensor = self.model(images)
        return features
