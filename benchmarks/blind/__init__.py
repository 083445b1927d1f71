"""Fairness and hints, measured on answers written without sight of the tests or the catalogues."""
