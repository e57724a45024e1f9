"""The host's end of the link to our own firmware. docs/protocol.md defines it."""
