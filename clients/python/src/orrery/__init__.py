"""A client for the Orrery daemon, which does all the computing and reads all the files.

>>> graph = orrery.connect("http://localhost:7447").upload("g", networkx_graph, replace=True)
>>> graph.run("gne").table("membership")
"""

from ._client import Client, connect
from ._errors import JobError, OrreryError, UnreachableError
from ._graph import Graph
from ._job import Job, Plot
from ._local import local

__all__ = ["Client", "Graph", "Job", "JobError", "OrreryError", "Plot", "UnreachableError", "connect", "local"]
