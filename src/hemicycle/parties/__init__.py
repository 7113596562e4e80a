"""Party systems: names, spellings, colours, anchors and angles."""
