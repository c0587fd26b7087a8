"""The fine-tuned model that reads a sentence beside its target."""
