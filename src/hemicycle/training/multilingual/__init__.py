"""Train the multilingual model: word vectors, the network, the experts' positions and topics."""
