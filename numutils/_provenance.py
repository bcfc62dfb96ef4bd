"""What this process has loaded and reused, for a chapter's run record."""

loaded_models: dict[str, dict[str, str]] = {}
reused_results: set[str] = set()
