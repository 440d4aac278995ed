"""Adapt the detector to a site, from its moderators' corrections. It needs no torch."""
