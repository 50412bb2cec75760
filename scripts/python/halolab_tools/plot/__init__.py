"""halolab-plot: a picture of any file that halolab wrote."""
