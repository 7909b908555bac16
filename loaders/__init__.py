"""Turning files into a `Dataset`. `loaders.read.read_source` is the way in."""
