"""Any place on Earth, by its name: search, download and cache. Nothing else in Hilldrive opens a socket."""
