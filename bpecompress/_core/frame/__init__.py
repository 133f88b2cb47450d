"""The structures around the payloads: headers, checksums and the end marker."""
