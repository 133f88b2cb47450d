"""What every stage shares: words, character data, containers, errors and limits."""
