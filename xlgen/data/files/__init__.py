"""From the bytes of a file to a grid of cells. `formats.read_grids` is the way in."""
