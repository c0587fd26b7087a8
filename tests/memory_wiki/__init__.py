"""A wiki in memory, for testing a run's rules on any system. It takes API requests and gives JSON, and nothing else.

It is an English wiki with MediaWiki's defaults, and renders nothing. A request that it doesn't understand in full
raises NotImplementedError: add what is missing, and a case in test_agreement.py, which holds it against the real one.
"""
