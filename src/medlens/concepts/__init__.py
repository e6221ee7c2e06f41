"""One plain name, with its codes, for all the ways of saying a problem or a medicine."""
