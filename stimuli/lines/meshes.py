"""Reading users' mesh files."""

import warnings
from pathlib import Path

import numpy as np
import trimesh
from trimesh.resolvers import Resolver

from protocols.errors import StudyError
from stimuli.lines import MESH_SUFFIXES

MAX_MESH_BYTES = 300_000_000
MAX_TRIANGLES = 2_000_000
_SIMPLIFY = "simplify it, as with Blender's Decimate modifier"


def load_meshes(
    path: Path, resolver: Resolver | None = None, *, materials: bool = True
) -> trimesh.Scene:
    """The parts of a mesh file, of which at least one has triangles."""
    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise StudyError(f"{path}: not a mesh file; export it as OBJ, PLY, STL, OFF or glTF")
    if not path.is_file():
        raise StudyError(f"{path}: no such file")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise StudyError(f"{path}: over the limit of {MAX_MESH_BYTES // 10**6} MB; {_SIMPLIFY}")
    damaged = f"{path}: not a readable {suffix[1:].upper()} mesh; export it again"
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(
                path, suffix[1:], resolver, process=False, skip_materials=not materials
            )
    except OSError as error:
        raise StudyError(f"{path}: it, or a file that it names, cannot be read: {error}") from error
    except Exception as error:  # trimesh's parsers fail on damaged files in every possible way.
        raise StudyError(damaged) from error
    parts = [mesh for mesh, _ in _instances(scene)]
    if not parts:
        raise StudyError(f"{path}: holds no triangles; export a surface, not points or curves")
    refuse_too_many(parts, path)
    for mesh in parts:
        if mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
            raise StudyError(f"{path}: a face names a vertex that is not there; export it again")
        if mesh.vertices.shape[1:] != (3,) or not np.isfinite(mesh.triangles).all():
            raise StudyError(f"{path}: a vertex is not three finite numbers; export it again")
    return scene


def read_mesh(path: Path | str) -> trimesh.Trimesh:
    """The shape in a mesh file, with all its parts in place, as one mesh without materials."""
    scene = load_meshes(Path(path), materials=False)
    mesh: trimesh.Trimesh = trimesh.util.concatenate(
        trimesh.Trimesh(part.vertices, part.faces, process=False).apply_transform(matrix)
        for part, matrix in _instances(scene)
    )
    mesh.remove_unreferenced_vertices()
    if not mesh.area > 0:
        raise StudyError(f"{path}: its triangles have no area; export a surface")
    return mesh


def refuse_too_many(parts: list[trimesh.Trimesh], origin: object) -> None:
    if sum(len(mesh.faces) for mesh in parts) > MAX_TRIANGLES:
        raise StudyError(f"{origin}: over the limit of {MAX_TRIANGLES:,} triangles; {_SIMPLIFY}")


def _instances(scene: trimesh.Scene) -> list[tuple[trimesh.Trimesh, np.ndarray]]:
    placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
    parts = ((scene.geometry.get(name), matrix) for matrix, name in placed)
    return [(m, matrix) for m, matrix in parts if isinstance(m, trimesh.Trimesh) and len(m.faces)]
