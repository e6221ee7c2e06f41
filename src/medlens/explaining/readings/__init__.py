"""Lab results and vital signs, each placed against its report's own range or flag."""
