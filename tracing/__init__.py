"""The Trace: its events, writer, reader, snapshots, grouping and audit.

Internal: programs should import from `curiosity_bt.api`.
"""
