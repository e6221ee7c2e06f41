"""A conversation at a glance: from each message's spans to the findings of the case."""
