"""The models that this process has loaded, for a chapter's run record."""

loaded_models: dict[str, dict[str, str]] = {}
