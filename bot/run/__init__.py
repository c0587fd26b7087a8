"""The cron job: read verdicts, recheck, suggest, record, post."""
