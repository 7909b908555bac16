"""Results as files."""

# A spreadsheet would run a cell that starts like this.
FORMULA_START = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
