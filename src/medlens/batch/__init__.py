"""A job on many documents, in parallel, from files to one file."""

from medlens.batch.executors import Workers, cluster, cores
from medlens.batch.jobs import Explain, Glance, Highlight
from medlens.batch.runner import Summary, run

__all__ = ["Explain", "Glance", "Highlight", "Summary", "Workers", "cluster", "cores", "run"]
