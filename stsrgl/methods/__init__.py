"""Every method, behind one registry."""
