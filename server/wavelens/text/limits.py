"""The largest input that wavelens takes."""

MAX_FILE_BYTES = 100_000_000
TOO_LARGE = "larger than 100 MB, which is the limit"
