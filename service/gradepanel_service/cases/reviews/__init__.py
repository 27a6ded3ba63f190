"""The worklist, blind reads, meetings and signatures."""
