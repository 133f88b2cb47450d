"""Tables of wide rules, and the codes that name their symbols."""
