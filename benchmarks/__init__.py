"""numutils against plain baselines, and at ten times the size. See book/guide/performance.md."""
