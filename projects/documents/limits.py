"""How much of one file is read."""

MB = 2**20

FILE_BYTES = 50 * MB
UNPACKED_BYTES = 200 * MB  # Word and Excel files are ZIP archives.
CHARACTERS = 2_000_000
PAGES = 1_000
CELLS = 100_000  # Of a workbook. Each sheet past the limit still gives a hundredth as many.
SECONDS = 30.0
MEMORY_BYTES = 1024 * MB
