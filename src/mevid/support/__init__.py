"""What every layer needs: files, netCDF access, threads, limits, errors and type aliases."""
