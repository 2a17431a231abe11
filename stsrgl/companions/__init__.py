"""Other variables at the same sites, which help to fill a table and are not part of it."""
