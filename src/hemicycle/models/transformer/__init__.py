"""Transformer classifiers. torch is imported only when one is used."""
