"""A predictions file: an outside model's outputs, with a row per post and a column per class."""

from .columns import POST as POST
from .columns import has_class_columns as has_class_columns
from .posts import posts_in as posts_in
from .reading import Outputs as Outputs
from .reading import Predictions as Predictions
from .reading import predictions_in as predictions_in
from .reading import read_predictions as read_predictions
