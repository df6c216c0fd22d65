"""Audits of other people's implementations, against the laws and the definitions."""
