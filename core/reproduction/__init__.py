"""The paper's tables and figures, from every method trained on the same posts."""
