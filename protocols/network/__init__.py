"""Connections between parties, and the one meter on them."""
