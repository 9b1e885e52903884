"""Great-circle distances between all pairs of places, with no temporary of the result's size."""

import ewise
import numpy as np

EARTH_RADIUS_KM = 6371.0088
HAVERSINE = """
    let across = sin((lat2 - lat1) / 2) ** 2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2) ** 2
    2 * radius * asin(sqrt(min(across, 1)))
"""

random = np.random.default_rng(0)
lat, lon = random.uniform(-np.pi / 2, np.pi / 2, 500), random.uniform(-np.pi, np.pi, 500)
km = ewise.evaluate(
    HAVERSINE, lat1=lat[:, None], lon1=lon[:, None], lat2=lat, lon2=lon, radius=EARTH_RADIUS_KM
)

# The same angles by another road: from the cross and dot products of unit vectors.
points = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)
sines = np.linalg.norm(np.cross(points[:, None], points), axis=2)
np.testing.assert_allclose(km, EARTH_RADIUS_KM * np.arctan2(sines, points @ points.T), atol=1e-6)
print(f"the farthest pair is {km.max():.0f} km apart")
