"""Planning the fastest route: a search for corridors, and a racing line through each."""
