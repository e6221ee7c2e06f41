"""The methods of the two papers, which users can train. No shipped model needs them."""
