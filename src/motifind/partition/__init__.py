"""Spatial random partition: subimages, their similarity and their votes."""
