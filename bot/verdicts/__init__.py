"""What has become of a proposal, given what the wiki shows. Pure: nothing here asks a wiki or a store."""
