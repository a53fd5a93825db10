"""The version of cctree, which is known even where the package is not installed."""

VERSION = "0.2.0"
