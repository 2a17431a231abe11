"""`python -m stsrgl`, for when the `stsrgl` script is not on the path."""

from stsrgl.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
