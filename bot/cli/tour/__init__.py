"""The whole job, offline, on a made-up sample wiki."""
