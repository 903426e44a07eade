"""The workings of the Surface sheet: a plane, rays within it, and the frame of the chart."""
