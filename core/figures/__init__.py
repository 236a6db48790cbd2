"""Result in, figure out."""
