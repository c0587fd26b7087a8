"""From traces and pages to ranked suggestions. No wiki writes, no store."""
