"""Smooth shapes with folds."""

import math

import numpy as np
import trimesh
from scipy.interpolate import CubicSpline

from stimuli.lines.models.clay import Clay

SIDES = (-1, 1)


def elephant() -> trimesh.Trimesh:
    clay = Clay((-1.05, -0.08, -1.3), (1.05, 1.95, 1.85), 0.0165)
    clay.blob((0, 1.0, -0.2), (0.5, 0.5, 0.72), 0.1)
    clay.blob((0, 1.1, 0.22), (0.42, 0.46, 0.4), 0.15)
    clay.blob((0, 1.04, -0.6), (0.43, 0.45, 0.38), 0.15)
    for x in SIDES:
        for hip, knee, foot in ((0.24, 0.29 + 0.07 * x, 0.28 + 0.11 * x), (-0.62, -0.6, -0.68)):
            foot -= 0.1 * x * (hip < 0)
            clay.blob((0.28 * x, 0.9, hip), (0.22, 0.38, 0.26), 0.06)
            leg = [(0.27 * x, 0.8, hip, 0.2), (0.28 * x, 0.42, knee, 0.16)]
            clay.limb([*leg, (0.28 * x, 0.16, foot, 0.155)], 0.06)
            clay.blob((0.28 * x, 0.04, foot + 0.01), (0.185, 0.17, 0.195), 0.08)
            for height, tilt in ((0.37, 8), (0.46, -6)):
                clay.blob(
                    (0.28 * x, height, knee + 0.01), (0.172, 0.065, 0.178), 0.02, (tilt, 0, 0)
                )
            for angle in (-0.65, 0, 0.65):
                toe = 0.28 * x + 0.16 * math.sin(angle), 0.04, foot + 0.175 * math.cos(angle)
                clay.blob(toe, (0.052, 0.07, 0.052), 0.012)
    clay.limb([(0, 1.25, -0.9, 0.06), (0.02, 1.05, -1.08, 0.038), (0.08, 0.7, -1.1, 0.03)], 0.05)
    clay.blob((0.09, 0.6, -1.1), (0.055, 0.12, 0.055), 0.04)

    clay.blob((0, 1.3, 0.7), (0.32, 0.36, 0.34), 0.07)
    trunk = [(1.24, 0.88, 0.2), (1.0, 1.09, 0.145), (0.76, 1.22, 0.115), (0.68, 1.45, 0.095)]
    trunk += [(0.85, 1.63, 0.08), (1.08, 1.62, 0.068), (1.2, 1.66, 0.07)]
    clay.limb([(0, *knot) for knot in trunk], 0.09, rings=(0.115, 0.022))
    clay.blob((0, 1.26, 1.68), 0.035, 0.02, carve=True)
    clay.blob((0, 0.96, 0.8), (0.11, 0.07, 0.16), 0.03, (30, 0, 0))
    for x in SIDES:
        clay.blob((0.11 * x, 1.5, 0.76), 0.18, 0.08)
        clay.blob((0.17 * x, 1.1, 0.88), (0.09, 0.15, 0.1), 0.05, (-30, 0, 0))
        tusk = [(0.18 * x, 1.03, 0.92, 0.052), (0.26 * x, 0.87, 1.1, 0.045)]
        clay.limb([*tusk, (0.3 * x, 0.92, 1.36, 0.024)], 0.012)
        clay.blob((0.27 * x, 1.34, 0.91), 0.065, 0.04, carve=True)
        clay.blob((0.228 * x, 1.335, 0.875), 0.056, 0.008)
        brow = [(0.17 * x, 1.39, 0.96, 0.02), (0.235 * x, 1.42, 0.89, 0.03)]
        clay.limb([*brow, (0.28 * x, 1.37, 0.8, 0.02)], 0.03)
        _ear(clay, x)
    clay.floor(0.0, 0.05)
    return clay.mesh(0.0232)


def _ear(clay: Clay, x: int) -> None:
    """A fan of ribs that merge into a pleated sheet, with a rolled rim."""
    rim = [(0.27, 1.52, 0.62), (0.5, 1.72, 0.56), (0.8, 1.64, 0.4), (0.89, 1.36, 0.36)]
    rim += [(0.76, 1.1, 0.42), (0.6, 0.88, 0.55), (0.42, 0.96, 0.6), (0.27, 1.16, 0.64)]
    shares = np.linspace(0, 1, 56)
    edge = CubicSpline(np.linspace(0, 1, len(rim)), np.multiply(rim, (x, 1, 1)))(shares)
    edge[:, 2] += 0.03 * np.sin(shares * 32) * np.sin(shares * math.pi)
    root = np.array([0.25 * x, 1.34, 0.58])
    for tip in edge:
        clay.limb([(*root, 0.032), (*(root + tip) / 2 - (0, 0, 0.04), 0.03), (*tip, 0.026)], 0.02)
    clay.limb(np.c_[edge, np.interp(shares, (0, 0.4, 1), (0.055, 0.036, 0.03))], 0.02)


def octopus() -> trimesh.Trimesh:
    clay = Clay((-1.4, -0.25, -1.4), (1.4, 1.75, 1.4), 0.018)
    clay.blob((0, 1.16, -0.16), (0.44, 0.52, 0.46), 0.1, (-30, 0, 0))
    clay.blob((0, 0.66, 0.04), (0.32, 0.34, 0.3), 0.1)
    for arm in range(8):
        heading, lift = (arm + 0.5) * math.tau / 8, (0.0, 0.3, 0.08, 0.45, 0.0, 0.2, 0.5, 0.1)[arm]
        reach = [0.14, 0.36, 0.62, 0.9, 1.12, 1.16, 1.02, 0.9, 0.95]
        height = np.array([0.55, 0.3, 0.1, 0.06, 0.2, 0.44, 0.54, 0.44, 0.35])
        height += lift * np.array([0, 0, 0.15, 0.6, 1, 1, 1, 1, 1])
        angle = heading + (-1) ** (arm // 3) * np.array([0, 0, -1, 0, 2, 3.4, 4, 3.8, 3.4]) / 14
        radius = np.array([0.17, 0.14, 0.115, 0.095, 0.076, 0.06, 0.047, 0.036, 0.028])
        knots = np.c_[reach * np.sin(angle), height, reach * np.cos(angle), radius]
        clay.limb(knots, 0.06)
        spline = CubicSpline(np.arange(9), knots)
        for place in np.arange(2.7, 6.2, 0.5):
            out = np.cross((math.cos(heading), 0, -math.sin(heading)), spline(place, 1)[:3])
            centre, size = spline(place)[:3], spline(place)[3]
            clay.blob(centre + 0.85 * size * out / np.linalg.norm(out), 0.5 * size, 0.015)
    for x in SIDES:
        clay.blob((0.2 * x, 0.86, 0.23), 0.155, 0.05)
        clay.blob((0.26 * x, 0.86, 0.35), (0.11, 0.09, 0.1), 0.03, carve=True)
        clay.blob((0.22 * x, 0.86, 0.27), 0.11, 0.008)
        clay.blob((0.27 * x, 0.86, 0.375), (0.05, 0.028, 0.04), 0.012, carve=True)
        for y, z in ((1.08, 0.29), (1.2, 0.265)):
            fold = [(0.04 * x, y - 0.03, z - 0.02, 0.02), (0.18 * x, y + 0.01, z - 0.05, 0.036)]
            clay.limb([*fold, (0.32 * x, y - 0.04, z - 0.17, 0.02)], 0.03)
    smile = [(-0.14, 0.62, 0.32, 0.018), (0, 0.56, 0.345, 0.032), (0.14, 0.62, 0.32, 0.018)]
    clay.limb(smile, 0.03, carve=True)
    return clay.mesh(0.025)


def duck() -> trimesh.Trimesh:
    clay = Clay((-0.85, -0.1, -1.25), (0.85, 1.7, 1.25), 0.016)
    clay.blob((0, 0.38, -0.05), (0.56, 0.44, 0.78), 0.1)
    clay.blob((0, 0.44, 0.38), (0.44, 0.42, 0.42), 0.15)
    clay.limb([(0, 0.6, 0.42, 0.26), (0, 0.9, 0.38, 0.2), (0, 1.15, 0.42, 0.21)], 0.07)
    clay.blob((0, 1.24, 0.46), (0.3, 0.32, 0.34), 0.06)
    clay.blob((0, 1.15, 0.88), (0.17, 0.048, 0.27), 0.02, (4, 0, 0))
    clay.blob((0, 1.2, 0.76), (0.1, 0.08, 0.16), 0.06, (25, 0, 0))
    clay.blob((0, 1.05, 0.82), (0.14, 0.04, 0.23), 0.015, (18, 0, 0))
    for feather in range(-2, 3):
        tip = 0.13 * feather, 0.88 - 0.025 * feather**2, -1.08 + 0.03 * feather**2, 0.04
        quill = [(0.06 * feather, 0.45, -0.55, 0.2), (0.1 * feather, 0.62, -0.88, 0.11)]
        clay.limb([*quill, tip], 0.025)
    for z in (0.5, 0.38):
        clay.limb([(0, 1.5, z, 0.06), (0, 1.59, z - 0.06, 0.042), (0, 1.6, z - 0.16, 0.025)], 0.02)
    for x in SIDES:
        clay.blob((0.17 * x, 1.13, 0.56), 0.14, 0.05)
        clay.blob((0.235 * x, 1.33, 0.66), 0.075, 0.04, carve=True)
        clay.blob((0.19 * x, 1.32, 0.62), 0.072, 0.008)
        clay.blob((0.47 * x, 0.5, 0.12), (0.15, 0.25, 0.34), 0.025, (0, 0, 15 * x))
        for row in range(4):
            y, out = 0.66 - 0.115 * row, 0.43 + 0.07 * row - 0.012 * row**2
            feather = [(out * x, y - 0.02, 0.05, 0.075), ((out + 0.04) * x, y, -0.25, 0.08)]
            clay.limb([*feather, ((out - 0.02) * x, y + 0.13, -0.7 + 0.09 * row, 0.032)], 0.015)
    clay.floor(0.0, 0.08)
    return clay.mesh(0.022)
