"""`python -m edgeqa`."""

from edgeqa.cli.main import main

main(prog_name="edgeqa")
