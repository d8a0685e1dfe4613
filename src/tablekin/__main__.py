"""Run as `python -m tablekin`."""

from tablekin.cli.app import main

main()
