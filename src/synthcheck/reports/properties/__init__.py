"""Which metric applies where. Reports and `evaluate` both run these plans."""
