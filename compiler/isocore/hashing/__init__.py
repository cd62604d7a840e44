"""What the language, the machine and its hosts all know of SHAKE256."""
