def pytest_collectstart(collector):
    """nbval leaves out progress bars, and the prose and tables that quote measurements.

    Those can move in the last digit between CPUs; `Chapter.check` compares them with tolerances.
    """
    if collector.path and collector.path.suffix == ".ipynb":
        collector.skip_compare += ("stderr", "text/html")
