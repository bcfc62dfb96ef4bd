expect:
  sweep, offset -1: The piece before the last, read from the last
  sweep, offset -2: The piece before that
  sweep, offset -1, layer 0: The control, before any block has run

lead_figure:
  figure_6: >-
    A long number is cut into pieces. Each line is a tool that tries to read an earlier piece from the
    last token alone: offset −1 is the piece before the last. Pale lines are the authors' results.
folded: [training]

needs:
  - models: [model]
    samples: n_train + 2 * n_test
    states: 5 * samples * min(len(layers) + 1 if layers else max_layers, m.layers + 1)

ranges:
  max_layers: {ge: 2}
  slow_offsets: {le: 5}
  lens_offsets: {le: 5}
  sample_sizes: {ge: 10}
  patience: {ge: 1}
  n_test: {ge: 2}
  n_test_values: {ge: 0}  # A model that writes digit by digit holds no values out.

measurements:
  model:
    version: 1
    holds: >-
      One row: the model's `label`, the number `n` of values that a piece can take, and whether it
      writes numbers `by_digit`.
  cuts:
    version: 1
    holds: A row for each of three numerals, with the `pieces` into which the tokenizer cuts it.
  numbers:
    version: 1
    holds: A row for each sample, with its `part` and the values of its `pieces`, first to last.
  examples:
    version: 1
    holds: >-
      The shortest four-piece sample of each `part`: its `pieces` and its `text`.
  words:
    version: 1
    holds: A row for each class of the lens on words, commonest first, with its `word`.
  sweep:
    version: 2
    holds: >-
      A row for each reading by `probe`: the sample's `part` (validation, test or seen), the `value`
      of its piece at `offset`, and what was `read` at `layer`. Within a fit, the rows follow those
      of `numbers` that have the offset's length.
  contest:
    version: 3
    holds: >-
      As `sweep`, for each `method` that is trained at the best layers. For words, `value` is a row
      of `words`. Over the whole vocabulary, `read` is the model's `n` for a token that is no value.
  curves:
    version: 3
    holds: >-
      A row for each checkpoint of each fit in `contest`: `method`, `offset`, `layer`, `step` and
      the validation `accuracy`.
  more_samples:
    version: 1
    holds: As `sweep`, for sin at offset −1 on further numbers, from so many training `samples`.
  six_pieces:
    version: 2
    holds: As `sweep`, at each offset's best layer, fitted and read on six-piece numbers alone.

profiles:
  full:
    max_layers: 100  # More than the model has: every layer.
    n_train: 6000
    n_words: 12000
    n_test: 1000
    steps: 10000
    learning_rate: 0.0005
    lens_learning_rate: 0.0005
  large:
    model: HuggingFaceTB/SmolLM3-3B
    layers: [1, 2, 3, 4, 6, 7, 8]
    n_train: 9000
    sample_sizes: [9000, 36000]
    n_words: 6000
    n_test: 500
    slow_offsets: [1, 2, 3, 5]
    lens_offsets: [1, 3]
    steps: 10000
    learning_rate: 0.0005
    lens_learning_rate: 0.0005
    patience: 3
    standardise: false
  paper:
    model: meta-llama/Llama-3.2-1B
    contexts: &news  # The months that the authors' code reads.
      - hf:RealTimeData/bbc_news_alltime:2024-01#content
      - hf:RealTimeData/bbc_news_alltime:2024-02#content
      - hf:RealTimeData/bbc_news_alltime:2024-03#content
      - hf:RealTimeData/bbc_news_alltime:2024-04#content
      - hf:RealTimeData/bbc_news_alltime:2024-05#content
      - hf:RealTimeData/bbc_news_alltime:2024-06#content
      - hf:RealTimeData/bbc_news_alltime:2024-07#content
      - hf:RealTimeData/bbc_news_alltime:2024-08#content
      - hf:RealTimeData/bbc_news_alltime:2024-09#content
      - hf:RealTimeData/bbc_news_alltime:2024-10#content
      - hf:RealTimeData/bbc_news_alltime:2024-11#content
      - hf:RealTimeData/bbc_news_alltime:2024-12#content
    running_text: *news
    max_layers: 100
    n_slow_layers: 100
    n_train: 100000  # As many as the authors' script draws for each probe.
    n_words: 42300
    patience: 3
    n_test: 1000
    steps: 10000
    learning_rate: 0.0005
    lens_learning_rate: 0.0005
    standardise: false

claims:
  - id: previous-piece
    statement: From a long number's last token, the paper's probe reads the piece before almost perfectly.
    source: Paper 1, §4.1, Figure 6
    evidence: sample_sizes
    paper: 99% at offset −1 (Llama 3.2 1B)
    probe: sin
    measure: Accuracy at offset −1 on unseen values, by the fit with the most samples
    reproduced: 0.9
    partly: 0.5
    min_n: 80
    changed: It used param-sin, and then sin from 9,000 samples at layer 7, which read 57%.
    decided_by: &schedule As many training samples as the authors had, or more test values.
    central: true
  - id: previous-piece-spectral
    statement: A probe that may use waves of any period reads the previous piece almost perfectly.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: Not tested
    probe: spectral
    ours: true
    measure: Accuracy at offset −1 on unseen values
    reproduced: 0.9
    partly: 0.5
    min_n: 80
  - id: second-piece
    statement: The piece two back can still be read well.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: 75% to 91% at offset −2, in the authors' notebooks
    probe: sin
    measure: Accuracy at offset −2 on unseen values
    reproduced: 0.7
    partly: 0.1
    min_n: 80
    decided_by: *schedule
  - id: third-piece
    statement: The piece three back can be read in part.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: 22% to 67% at offset −3, in the authors' notebooks
    probe: sin
    measure: Accuracy at offset −3 on unseen values
    reproduced: 0.2
    partly: 0.02
    min_n: 80
    decided_by: *schedule
  - id: pieces-fade
    statement: Pieces far back in a number can no longer be read.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: Close to zero at offset −5
    probe: sin
    measure: Accuracy at offset −5 on unseen values
    direction: below
    reproduced: 0.05
    partly: 0.2
    min_n: 80
    changed: &recipe It used param-sin, one layer for all offsets, and numbers of all lengths together.
    decided_by: *schedule
  - id: lens-underestimates
    statement: A tuned lens finds far less of the earlier pieces than a sinusoidal probe does.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: About 50% for the lens, against 99%
    probe: sin
    measure: Lead of the probe over the lens on the whole vocabulary, at offset −1, on unseen values
    unit: points
    reproduced: 0.25
    partly: 0
    min_n: 80
    changed: It used param-sin, and a lens that chose among the values alone, which the authors' does not.
    decided_by: *schedule
    central: true
  - id: lens-among-values
    statement: The lens still finds far less when it chooses among the same values as the probe.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: Not tested
    probe: sin
    ours: true
    measure: Lead of the probe over that lens at offset −1, on unseen values
    unit: points
    reproduced: 0.25
    partly: 0
    min_n: 80
    changed: *recipe
    decided_by: *schedule
  - id: words-reach-further
    statement: Through a tuned lens, earlier words stay readable for longer than earlier numbers.
    source: Paper 1, §4.1, Figure 6
    evidence: figure_6
    paper: Words up to five tokens back, numbers up to two
    probe: tuned lens
    measure: Lead of words in running text over numbers, from offset −3 on, on classes seen in training
    unit: points
    reproduced: 0
    min_n: 80
    changed: The words were drawn at random.
    decided_by: A longer running text.
