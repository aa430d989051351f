"""Write reports, tables and models."""
