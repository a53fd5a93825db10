"""A run between organisations: the agreed study, its briefing, and one party's side."""
