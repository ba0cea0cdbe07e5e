// What the daemon sends, for the type checker. docs/protocol.md is the reference.

type Value = number | boolean | string;
