"""Public sources of labelled political text: download and parse."""
