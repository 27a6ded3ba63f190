import torch

from gradepanel_training.finetuning.augmentation import augment


def test_every_patch_changes_in_its_own_way_and_keeps_its_centre():
    torch.manual_seed(0)
    tiles = torch.full((64, 64, 64, 3), 255, dtype=torch.uint8)
    tiles[:, 26:38, 26:38] = 60

    images = augment(tiles, 32)

    assert images.shape == (64, 3, 32, 32)
    assert images[:, :, 16, 16].max() < 0.5
    assert images[:, :, 0, 0].min() > 0.99
    assert len(images[:, 0, 16, 16].unique()) == len((images[:, 0] < 0.5).unique(dim=0)) == 64
