"""Cluster joint categorical data without showing each other the records."""
