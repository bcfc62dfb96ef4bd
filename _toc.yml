format: jb-book
root: book/index
parts:
  - caption: Findings
    chapters:
      - file: book/scorecard
      - file: book/figure-map
      - file: book/departures
  - caption: Explore
    chapters:
      - file: book/explore/circles
      - file: book/explore/tokens
  - caption: The geometry of numbers
    chapters:
      - file: notebooks/universality
      - file: notebooks/probing
      - file: notebooks/cross_layer
      - file: notebooks/multi_token
      - file: notebooks/steering
      - file: notebooks/ordinals
  - caption: Scripts and formats
    chapters:
      - file: notebooks/scripts
      - file: notebooks/formats
  - caption: Beyond the papers
    chapters:
      - file: notebooks/bridge
  - caption: Guide
    chapters:
      - file: book/guide/running
      - file: book/guide/sweeps
      - file: book/guide/audit
      - file: book/guide/parameters
      - file: book/guide/probes
      - file: book/guide/lens-and-lists
      - file: book/guide/benchmark
      - file: book/guide/endpoints
      - file: book/guide/scoring-and-corpora
      - file: book/guide/performance
      - file: book/guide/maintaining
      - file: book/guide/edition
