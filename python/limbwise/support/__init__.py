"""What every feature stands on: checks, files, outputs, threads and pictures."""
