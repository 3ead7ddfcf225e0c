"""Finding probes and reading their metadata. Probe files are parsed here, never imported."""

from matrix.catalogue.load import Probe, load_catalogue, load_probes

__all__ = ["Probe", "load_catalogue", "load_probes"]
