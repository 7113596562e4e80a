"""The record that goes with every saved result, from which it can be repeated."""
