"""Data only: stock materials and the bundled scenes."""
