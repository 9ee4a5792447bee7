"""What a vehicle is made of, and the TOML files that say so."""
