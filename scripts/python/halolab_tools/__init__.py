"""The Python tools of halolab: one subpackage a tool."""
