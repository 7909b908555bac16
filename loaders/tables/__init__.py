"""Reading tables of any origin: finding the header, and what its columns mean."""
