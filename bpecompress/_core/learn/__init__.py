"""Finding wide rules, and the cheapest way to spell data in them."""
