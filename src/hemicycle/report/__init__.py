"""Charts, and pages that hold them."""
