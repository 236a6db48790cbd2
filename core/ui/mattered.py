"""The words and the regions of a post that mattered to its answer."""

from typing import TYPE_CHECKING

import streamlit as st

from ..analysis.occlusion import region_support, word_support
from ..data.posts import Post
from ..figures.markup import highlighted_words, spotlit_picture
from ..inference.catalog import model_digest
from .work import result_of

if TYPE_CHECKING:
    from ..inference.predictor import Predictor


def show_what_mattered(predictor: "Predictor", model: str, post: Post) -> None:
    """Two columns, which fill as the work ends in the background. Call it last, after the verdict is drawn."""
    words, regions = st.columns(2, gap="large")
    with words:
        job = ("words", model_digest(model), post.text)
        if not post.has_text:
            st.info("This post has no text.")
        elif found := result_of(
            job, lambda progress: word_support(predictor, post, progress), "Hiding each word", heavy=False
        ):
            st.markdown(f"**Words that made the text {found.label}**")
            st.html(highlighted_words(found))
            st.caption(
                f"The more colour a word has, the more {found.label} loses without it, "
                f"up to {100 * max(0, found.support.max()):.0f} points. Dotted words spoke against it."
            )
    with regions:
        if post.image is None:
            st.info("This post has no picture.")
            return
        picture_job = ("regions", model_digest(model), post.image.digest())
        if found := result_of(
            picture_job, lambda progress: region_support(predictor, post, progress), "Covering each region", heavy=False
        ):
            st.markdown(f"**Regions that made the picture {found.label}**")
            st.image(spotlit_picture(post.image.open(400), found), alt="The picture, lit where the evidence lies")
            st.caption(
                f"The clearer a region, the more {found.label} loses when it is covered, "
                f"up to {100 * max(0, found.support.max()):.0f} points."
            )
