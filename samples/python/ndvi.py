"""The vegetation index of a u16 raster with interleaved bands, where 0 marks missing data."""

import ewise
import numpy as np

# The casts come first, because u16 arithmetic would wrap.
ndvi = ewise.compile("""
    kernel ndvi(nir: u16, red: u16) -> f32 {
        let index = (f32(nir) - f32(red)) / (f32(nir) + f32(red))
        return select(nir == 0 or red == 0, nan, index)
    }
""").ndvi

raster = np.random.default_rng(0).integers(0, 65536, (600, 800, 4), np.uint16)
raster[:10] = 0
index = ndvi(nir=raster[..., 3], red=raster[..., 2])

nir, red = (np.where(raster[..., b], raster[..., b], np.nan).astype(np.float32) for b in (3, 2))
np.testing.assert_array_equal(index, (nir - red) / (nir + red), strict=True)
print(f"{np.mean(index > 0.3):.0%} of the pixels are green")
