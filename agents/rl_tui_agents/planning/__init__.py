"""Exact answers from the model. Learning agents never see these."""
