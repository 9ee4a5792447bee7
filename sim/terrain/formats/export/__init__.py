"""Ground for other programs: height maps, GeoTIFF, arrays and meshes."""
