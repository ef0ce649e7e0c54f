"""Nearest-neighbour search by Gower distance."""
