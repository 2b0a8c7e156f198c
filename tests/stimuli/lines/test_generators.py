"""`stereo_lines` against closed forms, and against rtsc's lines."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from stimuli.lines import stereo_lines

LEFT, RIGHT = np.array([-0.25, 0, 4]), np.array([0.25, 0, 4])


def length(segments):
    return np.linalg.norm(segments[:, 0] - segments[:, 1], axis=1).sum()


def distance_to(segments, points):
    shares = np.linspace(0, 1, 41)[:, None, None]
    dense = segments[:, 0] + shares * (segments[:, 1] - segments[:, 0])
    return KDTree(dense.reshape(-1, 3)).query(points.reshape(-1, 3))[0]


def places(segments):
    """The values of x at which a ridge has lines."""
    x = np.sort(segments[..., 0].ravel())
    return [run.mean() for run in np.split(x, np.flatnonzero(np.diff(x) > 0.01) + 1) if len(run)]


def bump(x):
    return np.exp(-(x**2) / (2 * 0.25**2))


@pytest.fixture(scope="module")
def sphere():
    return trimesh.creation.icosphere(4)


@pytest.mark.parametrize("mode", ["each-eye", "center-eye", "coherent"])
def test_a_sphere_has_one_whole_circle_for_each_eye(sphere, mode):
    lines = stereo_lines(sphere, LEFT, RIGHT, mode=mode)
    eyes = [(LEFT + RIGHT) / 2] * 2 if mode == "center-eye" else [LEFT, RIGHT]
    for segments, eye in zip(lines, eyes, strict=True):
        distance = np.linalg.norm(eye)
        np.testing.assert_allclose(segments @ eye / distance, 1 / distance, atol=1e-5)
        assert length(segments) == pytest.approx(
            2 * np.pi * np.sqrt(1 - 1 / distance**2), rel=0.002
        )


def test_partners_on_a_sphere_share_a_scanline_and_fuse_just_off_the_surface(sphere):
    left, right = (eye.reshape(-1, 3) for eye in stereo_lines(sphere, LEFT, RIGHT))
    heights = [eye[:, 1] / (4 - eye[:, 2]) for eye in (left, right)]
    np.testing.assert_allclose(*heights, atol=4e-4)
    slopes = (left[:, 0] + 0.25) / (4 - left[:, 2]), (right[:, 0] - 0.25) / (4 - right[:, 2])
    depth = 0.5 / (slopes[0] - slopes[1])
    equator = np.abs(left[:, 1]) < 0.02
    assert equator.any()
    np.testing.assert_allclose(np.abs(slopes[0] * depth - 0.25)[equator], 0.970261, atol=0.002)
    np.testing.assert_allclose(4 - depth[equator], 0.25, atol=0.005)


def on_torus(u, v):
    """Points and their normals."""
    normals = np.stack([np.cos(v) * np.cos(u), np.cos(v) * np.sin(u), np.sin(v)], axis=-1)
    return np.stack([np.cos(u), np.sin(u), 0 * u], axis=-1) + 0.4 * normals, normals


def slides_on_torus(u, v, eye, other):
    """Follow contour points to the other eye by Newton's method, on the exact surface."""
    planes = np.cross(on_torus(u, v)[0] - eye, other - eye)

    def errors(angles, viewpoint):
        points, normals = on_torus(*angles.T)
        return np.c_[np.sum(normals * (viewpoint - points), 1), np.sum(planes * (points - eye), 1)]

    angles, slides = np.c_[u, v], np.ones(len(u), bool)
    for viewpoint in np.linspace(eye, other, 30):
        for _ in range(3):
            error = errors(angles, viewpoint)
            slopes = np.stack([errors(angles + d, viewpoint) - error for d in 1e-7 * np.eye(2)], -1)
            angles = (
                angles
                - np.clip(np.linalg.solve(slopes, 1e-7 * error[..., None]), -0.03, 0.03)[..., 0]
            )
        slides &= np.abs(errors(angles, viewpoint)[:, 0]) < 1e-6
    return slides


@pytest.mark.parametrize("mode", ["each-eye", "coherent"])
def test_a_torus_has_its_closed_form_contours(torus, mode):
    eyes = np.array([[3, -0.06, 2], [3, 0.06, 2]])
    lines = stereo_lines(torus, *eyes, mode=mode, suggestive=False)
    for segments, eye, other in zip(lines, eyes, eyes[::-1], strict=True):
        u = np.tile(np.linspace(0.1, 0.1 + 2 * np.pi, 1500), (2, 1))
        a = eye[0] * np.cos(u) + eye[1] * np.sin(u) - 1
        v = np.arctan2(2, a) + np.array([[1], [-1]]) * np.arccos(0.4 / np.hypot(a, 2))
        exact = on_torus(u, v)[0]
        exact = np.stack([exact[:, :-1], exact[:, 1:]], axis=2).reshape(-1, 2, 3)
        if mode == "coherent":
            exact = exact[slides_on_torus(u[:, 1:].ravel(), v[:, 1:].ravel(), eye, other)]
        assert np.percentile(distance_to(exact, segments), 97) < 0.003
        assert length(segments) == pytest.approx(length(exact), rel=0.02)


def test_suggestive_contours_on_a_torus_have_no_radial_curvature(torus):
    eye = np.array([3, 0, 2])
    contours = stereo_lines(torus, eye, eye, suggestive=False).left
    points = stereo_lines(torus, eye, eye).left.reshape(-1, 3)
    x, y, z = points[distance_to(contours, points) > 0.01].T
    u, v = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y) - 1)
    wu, wv = -3 * np.sin(u), -(3 * np.cos(u) - 1) * np.sin(v) + 2 * np.cos(v)
    radial = (wv**2 / 0.4 + wu**2 * np.cos(v) / (1 + 0.4 * np.cos(v))) / (wu**2 + wv**2)
    assert len(radial) > 10
    assert np.abs(radial).max() < 0.03
    assert np.cos(v).max() < 0


def test_contours_that_slide_on_a_bump_are_paired_in_order(ridge):
    left, right = stereo_lines(ridge(bump), (-1.6, 0, 4), (-1.3, 0, 4), suggestive=False)
    near = left[:, 0, 0] < 0.25
    for chosen, start, end in ((near, 0.129046, 0.173395), (~near, 0.388069, 0.332415)):
        np.testing.assert_allclose(left[chosen, :, 0], start, atol=0.001)
        np.testing.assert_allclose(right[chosen, :, 0], end, atol=0.001)
        assert length(left[chosen]) > 0.095


@pytest.mark.parametrize("order", [1, -1])
def test_a_contour_that_one_eye_alone_has_is_erased_or_handed_over(ridge, order):
    mesh, eyes = ridge(bump), [(-1.3, 0, 4), (-1.0, 0, 4)][::order]
    one, other = stereo_lines(mesh, *eyes, mode="each-eye", suggestive=False)[::order]
    assert places(one) == pytest.approx([0.173395, 0.332415], abs=0.001)
    assert other.shape == (0, 2, 3)
    assert [eye.shape for eye in stereo_lines(mesh, *eyes, suggestive=False)] == [(0, 2, 3)] * 2

    one, other = (np.array(places(eye)) for eye in stereo_lines(mesh, *eyes)[::order])
    assert one[one > 0] == pytest.approx([0.173395], abs=0.001)
    assert other[other > 0] == pytest.approx([0.25], abs=0.002)


def test_a_contour_is_erased_when_another_replaces_it_between_the_eyes(ridge):
    # Along this flank the viewpoint that sees a contour passes both eyes, but not monotonically.
    mesh = ridge(lambda x: -(x**2) / 4 - 0.0045 * np.sin(6 * np.pi * x) * np.exp(-((x / 0.2) ** 2)))
    turned = mesh.vertices[:, [2, 1, 0]] * (1, 1, -1)
    mesh = trimesh.Trimesh(turned, mesh.faces, process=False)
    eyes = (-1.6, 0, 8), (1.6, 0, 8)
    each = stereo_lines(mesh, *eyes, mode="each-eye", suggestive=False)
    assert min(map(length, each)) > 0.09
    assert len(stereo_lines(mesh, *eyes, suggestive=False).left) == 0


def test_the_verdict_changes_on_the_same_scanline_in_both_eyes(gourd):
    eyes = np.array([[-0.4, 0, 6], [0.4, 0, 6]])
    each, coherent = (stereo_lines(gourd, *eyes, mode=mode) for mode in ("each-eye", "coherent"))
    heights = [eye[..., 1] / (6 - eye[..., 2]) for eye in coherent]
    assert np.percentile(np.abs(heights[0] - heights[1]), 99) < 3e-4
    swapped = stereo_lines(gourd, *eyes[::-1])[::-1]
    for whole, kept, mirrored in zip(each, coherent, swapped, strict=True):
        assert distance_to(whole, kept.mean(axis=1)).max() < 1e-3
        assert 0.6 < length(kept) / length(whole) < 0.995
        assert length(mirrored) == pytest.approx(length(kept), rel=0.03)


def test_a_line_along_a_scanline_is_kept():
    cylinder = trimesh.creation.cylinder(0.3, 2, sections=48)
    cylinder.vertices = cylinder.vertices[:, [2, 0, 1]]
    for eye in stereo_lines(cylinder, LEFT + 0.01, RIGHT + 0.01):
        assert length(eye) == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize(("scale", "shift"), [(1e-4, 0), (1e3, 1e7)])
def test_size_and_place_do_not_matter(gourd, scale, shift):
    moved = trimesh.Trimesh(gourd.vertices * scale + shift, gourd.faces, process=False)
    lines = stereo_lines(moved, LEFT * scale + shift, RIGHT * scale + shift)
    expected = length(stereo_lines(gourd, LEFT, RIGHT).left)
    assert length(lines.left) / scale == pytest.approx(expected, rel=1e-3)


def test_bad_arguments_are_named(sphere):
    with pytest.raises(ValueError, match="each-eye, center-eye, coherent"):
        stereo_lines(sphere, LEFT, RIGHT, mode="centre-eye")
    with pytest.raises(ValueError, match="finite"):
        stereo_lines(sphere, LEFT, (0, np.nan, 4))


@pytest.mark.parametrize("name", ["spot", "bob", "torus"])
def test_the_lines_match_rtsc(reference_data, name):
    stored = np.load(reference_data / "curvature" / f"{name}_trimesh2.npz")
    mesh, eye = trimesh.Trimesh(stored["vertices"], stored["faces"], process=False), stored["eye"]
    contours = stereo_lines(mesh, eye, eye, suggestive=False).left
    assert len(contours) == len(stored["contour_segments_all"])
    assert distance_to(stored["contour_segments_all"], contours).max() < 0.002
    ours = stereo_lines(mesh, eye, eye).left
    theirs = np.vstack([stored["contour_segments_all"], stored["suggestive_segments"]])
    assert np.percentile(distance_to(theirs, ours), 99) < 0.005
    assert (
        np.percentile(distance_to(ours, stored["suggestive_segments"]), 80) < 0.005
    )  # Ours end at the threshold.


@pytest.mark.parametrize(("name", "strict", "loose"), [("spot", 98.4, 98.6), ("bob", 94.6, 95.8)])
def test_the_walk_keeps_as_much_as_an_independent_one(reference_data, name, strict, loose):
    stored = np.load(reference_data / "curvature" / f"{name}_trimesh2.npz")
    mesh, eye = trimesh.Trimesh(stored["vertices"], stored["faces"], process=False), stored["eye"]
    half = np.cross((0, 1, 0), eye)
    half *= np.linalg.norm(eye) / np.linalg.norm(half) / 60
    whole, kept = (
        length(stereo_lines(mesh, eye - half, eye + half, mode=mode, suggestive=False).left)
        for mode in ("each-eye", "coherent")
    )
    assert strict - 0.2 < 100 * kept / whole < loose + 0.2


def test_no_contour_is_paired_with_one_on_the_far_side(gourd):
    for angle in np.linspace(0, 3, 6):
        turn = trimesh.transformations.euler_matrix(angle, 2 * angle, 0)[:3, :3]
        left, right = stereo_lines(gourd, *np.array([[-0.1, 0, 6], [0.1, 0, 6]]) @ turn)
        assert np.abs((left - right) @ turn[0]).max() < 0.15
