"""Paper 2 as a benchmark: expressions, prompts, back ends, grading and regression."""
