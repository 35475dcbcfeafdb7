"""The Trace: its events, writer, reader, snapshots, grouping and audit."""
