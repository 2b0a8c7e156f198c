"""Stereo photographs: two files, one file with both views, or MPO."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from protocols.errors import StudyError
from stimuli.pictures.matching import estimate_disparities
from stimuli.pictures.pair import Pair, PairStimulus, fitted, halves, view_aspect
from stimuli.stimulus import Setup

MAX_PIXELS = 170_000_000


class Photograph(PairStimulus):
    def __init__(self, setup: Setup) -> None:
        content, file = setup.content, setup.folder / setup.content.source
        first = _read(file)
        aspect = view_aspect(first.width / first.height, content.layout)
        if content.layout:
            images = [first.crop(box) for box in halves(first.size, content.layout)]
        else:
            images = [
                first,
                _read(setup.folder / content.right) if content.right else _read(file, 1),
            ]
        if images[0].size != images[1].size or 0 in images[0].size:
            sizes = " and ".join(f"{image.width}x{image.height}" for image in images)
            raise StudyError(
                f"{file}: the two views are {sizes} pixels; they must be the same size"
            )
        super().__init__(setup, fitted(aspect, setup.eyes.size))
        left, right = (np.asarray(i.resize(self.size, Image.Resampling.LANCZOS)) for i in images)
        self._pair = (right, left) if content.right_first else (left, right)
        self._disparities = None if content.disparity_range else estimate_disparities(self._pair)

    def views(self, time: float) -> Pair:
        return self._pair

    def estimate(self, time: float) -> tuple[float, float] | None:
        return self._disparities


def _read(file: Path, picture: int = 0) -> Image.Image:
    """One of a file's pictures, upright and in 8-bit sRGB."""
    try:
        quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quiet, Image.open(file) as image:
            if picture and image.format != "MPO":
                raise StudyError(
                    f'{file}: holds one picture; give its layout, such as "side-by-side",'
                    " or name the right eye's file as right"
                )
            profile = image.info.get("icc_profile")
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            if picture:
                image.seek(picture)
                image.getexif().setdefault(ExifTags.Base.Orientation, orientation)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if image.mode in ("I", "F"):
                raise StudyError(f"{file}: has 32-bit samples; save it with 8 or 16 bits")
            return _to_srgb(ImageOps.exif_transpose(image), profile)
    except Image.DecompressionBombError as error:
        raise StudyError(f"{file}: over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise StudyError(f"{file}: not a picture; save it as JPEG, PNG or TIFF") from error
    except (OSError, ValueError, SyntaxError, EOFError, ImageCms.PyCMSError) as error:
        raise StudyError(f"{file}: cannot be read ({error}); save it again") from error


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = Image.fromarray(np.round(np.asarray(image) / 257).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image = image.convert({"L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB"))
    if profile:
        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    flat = Image.new("RGB", image.size)
    flat.paste(image, mask=alpha)
    return flat
