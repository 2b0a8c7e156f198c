"""Stereo line drawing, after Kim, Lee, Kang and Lee (2013), and the models that it is shown on.

The functions are imported when first used, since trimesh and Numba take a second to load.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stimuli.lines.generators import stereo_lines
    from stimuli.lines.meshes import load_meshes, mesh_files, read_mesh
    from stimuli.lines.overlay import with_lines
    from stimuli.lines.turntable import open_model

__all__ = [
    "MESH_SUFFIXES",
    "MODELS",
    "load_meshes",
    "mesh_files",
    "open_model",
    "read_mesh",
    "stereo_lines",
    "with_lines",
]

MODELS = ("elephant", "octopus", "duck", "drape", "bracket")
MESH_SUFFIXES = (".obj", ".ply", ".stl", ".off", ".glb", ".gltf")

_HOMES = {
    "load_meshes": "meshes",
    "mesh_files": "meshes",
    "open_model": "turntable",
    "read_mesh": "meshes",
    "stereo_lines": "generators",
    "with_lines": "overlay",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
