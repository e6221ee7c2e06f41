"""PDFs and pictures. They hold only shapes, so lines, columns and tables are told by position."""
