"""Finding probes and reading their metadata. Probe files are parsed here, never imported."""

from matrix.catalogue.load import Probe, choose_probes, load_catalogue, load_own_or_catalogue, load_probes

__all__ = ["Probe", "choose_probes", "load_catalogue", "load_own_or_catalogue", "load_probes"]
