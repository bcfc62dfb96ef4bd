format: jb-book
root: book/index
parts:
  - caption: Findings
    chapters:
      - file: book/scorecard
      - file: book/repeats
      - file: book/figure-map
      - file: book/departures
      - file: book/references
  - caption: Explore
    chapters:
      - file: book/explore/dials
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
      - file: notebooks/causal
      - file: notebooks/bridge
  - caption: Workshop
    chapters:
      - file: book/workshop/primer
      - file: book/workshop/index
      - file: book/workshop/notes
  - caption: Guide
    chapters:
      - file: book/guide/running
      - file: book/guide/own-model
      - file: book/guide/troubleshooting
      - file: book/guide/maintaining
      - file: book/guide/limits
      - file: book/guide/performance
  - caption: In depth
    chapters:
      - file: book/guide/audit
      - file: book/guide/endpoints
      - file: book/guide/large-models
      - file: book/guide/sweeps
      - file: book/guide/offline
      - file: book/guide/probes
      - file: book/guide/waves
      - file: book/guide/benchmark
      - file: book/guide/grading
      - file: book/guide/scoring-and-corpora
      - file: book/guide/edition
  - caption: Reference
    chapters:
      - file: book/guide/parameters
      - file: book/guide/file-formats
      - file: book/guide/api
