"""The recipe of the enhancer, which makes the sound. See docs/network.md."""
