"""Known positions of parties and members, and how well estimates agree with them."""
