"""Maps in text files: ESRI grids, tables of heights and lists of points."""
