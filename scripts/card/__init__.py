"""Computes the tables of docs/model-card.md: python -m scripts.card DATA"""
