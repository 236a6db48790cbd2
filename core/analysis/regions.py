"""A picture cut into a few regions that follow its own edges, and the picture without one of them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, sparse
from skimage.color import rgb2lab
from skimage.segmentation import slic
from sklearn.cluster import AgglomerativeClustering

REGIONS = 8  # each costs a pass of the picture encoder
SUPERPIXELS = 300
NEARNESS = 40  # crossing the picture counts as much as this difference in CIELAB, so that a plain area is split too
DETAIL = 35  # likewise, the weight of how busy a place is, which sets a face or lettering apart from its background
MARGIN = 0.02  # of the long side, hidden around a region, whose outline would give it away
BLUR = 0.08  # of the long side


def _neighbours(superpixels: NDArray[np.int64]) -> sparse.coo_array:
    first = np.concatenate([superpixels[:-1].ravel(), superpixels[:, :-1].ravel()])
    second = np.concatenate([superpixels[1:].ravel(), superpixels[:, 1:].ravel()])
    count = superpixels.max() + 1
    return sparse.coo_array((np.ones(len(first)), (first, second)), shape=(count, count))


def _detail(colours: NDArray[np.float64]) -> NDArray[np.float64]:
    """How strong the edges around each pixel are, on a logarithmic scale."""
    edges = [ndimage.gaussian_gradient_magnitude(channel, 1.5) for channel in colours]
    detail: NDArray[np.float64] = np.log1p(ndimage.gaussian_filter(np.linalg.norm(edges, axis=0), 4))
    return detail


def regions_of(picture: Image.Image) -> NDArray[np.int64]:
    """Each pixel's region, numbered from 0: SLIC superpixels, of which Ward's method joins the like neighbours."""
    pixels = np.asarray(picture)
    superpixels: NDArray[np.int64] = slic(pixels, SUPERPIXELS, compactness=4, sigma=1, start_label=0)
    numbers = np.arange(superpixels.max() + 1)
    if len(numbers) <= REGIONS:
        return superpixels
    places = NEARNESS * np.indices(superpixels.shape) / max(picture.size)
    colours = np.moveaxis(rgb2lab(pixels), -1, 0)
    channels = [*colours, *places, DETAIL * _detail(colours)]
    features = np.column_stack([ndimage.mean(channel, superpixels, numbers) for channel in channels])
    ward = AgglomerativeClustering(REGIONS, connectivity=_neighbours(superpixels))
    regions: NDArray[np.int64] = ward.fit_predict(features)[superpixels]
    return regions


def without_region(picture: Image.Image, region: NDArray[np.bool_]) -> Image.Image:
    """The picture with a blur of the surroundings in the region's place. A flat patch would be a thing of its own."""
    pixels, side = np.asarray(picture, dtype=np.float32), max(picture.size)
    hidden = ndimage.distance_transform_edt(~region) <= MARGIN * side
    kept = (~hidden if not hidden.all() else hidden).astype(np.float32)[..., None]
    mean = (pixels * kept).sum((0, 1)) / kept.sum()

    def blurred(values: NDArray[np.float32]) -> NDArray[np.float32]:
        result: NDArray[np.float32] = ndimage.gaussian_filter(values, BLUR * side, axes=(0, 1), truncate=3)
        return result

    far = 0.01  # the weight of the mean colour, which takes over where nothing that is kept is near
    filling = (blurred(pixels * kept) + far * mean) / (blurred(kept) + far)
    return Image.fromarray(np.where(hidden[..., None], filling, pixels).round().astype(np.uint8))
