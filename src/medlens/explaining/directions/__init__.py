"""A medicine's instruction as one plain sentence, or none where any word of it is unread."""
