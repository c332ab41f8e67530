import numpy as np

from mevid.estimators.chains import mirror_images


def test_swaps_in_both_layouts_and_changes_of_sign_are_among_the_images():
    images = mirror_images.of(np.arange(1.0, 6), 100).tolist()
    swaps = [[1, 3, 2, 4, 5], [1, 4, 5, 2, 3], [2, 1, 4, 3, 5]]
    for image in (*swaps, [1, 2, -3, 4, 5], [-1, -2, -3, -4, -5]):
        assert image in images
    assert mirror_images.of(np.arange(1.0, 6), 3).tolist() == images[:3]
