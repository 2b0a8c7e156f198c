"""The models, textures and scenes that are made by code."""
