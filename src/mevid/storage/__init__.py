"""The netCDF archive, and the passage to and from xarray."""
