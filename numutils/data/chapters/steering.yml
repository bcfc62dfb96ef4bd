expect:
  accuracy of the model: Products that the model gets right
  errors fixed by param-sin: Errors fixed by the paper's patch
  errors fixed by class mean: By the average state for the true answer
  errors fixed by random: By a random patch
  change in accuracy from own reading [points]: Change in accuracy, steering without the answer

lead_figure:
  figure_9: >-
    Each line is a kind of patch: a push to the model's state at one layer. Those “less waves” are
    made with no probe, and the dotted ones are controls. The figure counts the wrong answers that a
    patch fixes, and not the right ones that it breaks.
folded: [figure_18, figure_8, strength, figure_19]

needs:
  - models: [model]
    samples: n_train + n_validation + n_test
    states: samples * len(operations) * min(len(layers) if layers else n_top_layers, m.layers + 1)

ranges:
  operations:
    choices: [addition, subtraction, multiplication, division, three terms, long division]
  alphas: {le: 1}
  n_top_layers: {ge: 0}
  n_sums: {ge: 0}
  param_sin_width: {ge: 1}
  probe_steps: {nullable: true}
  figure_7_share: {ge: 0, le: 1, gt: null, lt: null}
  figure_9_share: {ge: 0, le: 1, gt: null, lt: null}
  param_sin_recipe: {choices: [figure-7, figure-9]}
  patch_stride: {ge: 1}

measurements:
  model:
    holds: "One row: its label, n_layers, how it writes a result (length, n_values) and an example"
    version: 1
  layers:
    holds: "A row for each probed layer, and whether it is also steered"
    version: 1
  answers:
    holds: "A row for each held-out problem: its prompt, result, the values written, and correct"
    version: 1
  readings:
    holds: "A row for each held-out problem, probe, recipe and layer: the value read"
    version: 2
  components:
    holds: "A row for each token of each result: value, and pc1 to pc16 of the last layer"
    version: 1
  tuning:
    holds: "Validation errors, at every setting: a row for each problem, layer, patch and alpha, with `correct` before and `after`"
    version: 1
  repairs:
    holds: "Test errors, at each layer's best strength. Its columns are those of `tuning`"
    version: 1
  side_effects:
    holds: "Right test answers, at each patch's best setting, in the same columns"
    version: 1
  unaided_tuning:
    holds: "All validation problems, steered to the probe's own reading, in the same columns"
    version: 1
  unaided:
    holds: "All test problems, steered so at the best strength, in the same columns"
    version: 1
  shoves:
    holds: "Validation errors under the two controls, at every strength, in the same columns"
    version: 1
  drops:
    holds: "A row for each test problem and dropped layer: why it was chosen, correct and after"
    version: 2
  class_means:
    holds: "For an exercise, a row for each of up to 100 values: its mean state"
    version: 1
  lies:
    holds: "For an exercise, a row for each of 30 problems and each result offered: obeyed"
    version: 1

profiles:
  full:
    operations: [addition, subtraction, multiplication, division]
    n_top_layers: 1000 # Every layer.
    blocks_above: [1, 2, 4, 6, 8]
    alphas: [0.1, 0.2, 0.35, 0.5, 0.8]
    n_train: 2000
    n_validation: 400
    n_test: 800
    probe_steps: 2000
    probe_rate: 0.001
    patch_steps: 1000
  large:
    model: HuggingFaceTB/SmolLM3-3B
    operations: [addition, subtraction, multiplication, division, three terms, long division]
    n_top_layers: 1000 # Every layer.
    blocks_above: [2, 4, 6]
    alphas: [0.2, 0.3, 0.4, 0.5]
    n_train: 800
    one_probe: true
    validation_share: 0.1
    test_share: 0.2
    probe_steps: 1500
    probe_rate: 0.001
    param_sin_width: 500
    figure_7_share: 1
    figure_9_share: 0.3
    param_sin_recipe: figure-7  # Figure 9's learns so few problems by heart.
    patch_steps: 200000
    patch_stride: 100
    constrain_patches: false
  paper:
    # The model of the paper's Figures 8, 18 and 19. Its Figure 9 adds an OLMo and a Phi.
    model: meta-llama/Llama-3.2-3B
    operations: [addition, subtraction, multiplication, division]
    n_top_layers: 1000 # Every layer.
    blocks_above: [0, 1, 2, 3, 4, 5, 6, 7]
    alphas: [0.2, 0.3, 0.4, 0.5]
    n_train: 50000  # As in the authors' code. There are fewer products and quotients than this.
    n_validation: 1000
    n_test: 2000
    n_sums: 50000
    validation_share: 0.1
    test_share: 0.15
    probe_steps: null
    figure_9_share: 1
    patch_steps: 200000
    constrain_patches: false

claims:
  # Unless one is named, the operations that qualify are pooled, and n counts distinct results.
  # Layers and strengths come from validation.
  - id: result-is-readable
    statement: A sinusoidal probe reads the result of a calculation from the model's states.
    source: Paper 1, §4.2, Figure 7
    evidence: figure_7
    paper: Over 80% for multiplication
    probe: param-sin
    measure: Unseen products read at the best layer, by Figure 7's recipe
    changed: It pooled four operations, where the paper's figure is for products, and used Appendix B's probe.
    reproduced: 0.8
    partly: 0.5
    min_n: 100
    central: true
  - id: param-sin-reads-as-well
    statement: Param-sin reads results as well as earlier probes, or better.
    source: Paper 1, §4.2, Figure 7
    evidence: figure_7
    paper: Comparable or better
    probe: param-sin
    measure: Lead over the best earlier probe, each by its best fit and layer
    unit: points
    reproduced: -0.05
    min_n: 100
    changed: &weak Both probes had Appendix B's form, and not the authors' recipes.
    decided_by: &recipes Both probes, by the recipes behind Figures 7 and 9.
  - id: readable-when-right
    statement: The probe reads the result more often when the model gets it right.
    source: Paper 1, §4.2, Figure 8
    evidence: figure_8
    paper: Separate curves for right and wrong answers
    probe: param-sin
    measure: Accuracy on right answers minus accuracy on wrong ones, at the best layer
    unit: points
    reproduced: 0.2
    partly: 0
    min_n: 100
  - id: hidden-results
    statement: When the model is wrong, some layer often holds the right result.
    source: Paper 1, A.8, Table 2
    evidence: table_2
    paper: 26% to 94% of errors
    probe: sin
    measure: Share of errors with the result at some layer, minus the shuffled baseline, in the operation with the least
    changed: It pooled the operations, and used param-sin, where the paper names sin.
    unit: points
    reproduced: 0.2
    partly: 0
    min_n: 30
  - id: more-than-near-misses
    statement: Those hidden results are more than lucky near misses.
    source: Paper 1, A.8, Table 2
    evidence: table_2
    paper: Not tested
    probe: param-sin
    ours: true
    measure: Lead of the true value over a decoy equally near the model's wrong one, in the operation with the least
    changed: It pooled the operations, whose gaps cancelled.
    unit: points
    reproduced: 0
    min_n: 30
    decided_by: More errors.
  - id: error-shrinks
    statement: The error of the probe's reading shrinks from layer to layer.
    source: Paper 1, A.8, Figure 18
    evidence: figure_18
    paper: A falling trend in all four operations
    probe: param-sin
    measure: Rank correlation of mean absolute error with layer
    unit: number
    direction: below
    reproduced: -0.8
    partly: -0.5
    min_n: 100
  - id: steering-fixes-errors
    statement: Steering towards the true result's patch repairs wrong answers.
    source: Paper 1, §4.2, Figure 9
    evidence: figure_9
    paper: Up to 30% (multiplication) and 42% (division)
    probe: param-sin
    measure: Share of errors fixed at the best layer and strength
    reproduced: 0.25
    partly: 0.1
    min_n: 30
    central: true
  - id: param-sin-steers-better
    statement: Patches from param-sin repair more than patches from sin.
    source: Paper 1, §4.2, Figure 9
    evidence: figure_9
    paper: Better in all but four settings
    probe: param-sin
    measure: Lead in errors fixed, averaged over the steered layers
    unit: points
    reproduced: 0
    min_n: 30
    changed: *weak
    decided_by: *recipes
  - id: steering-is-specific
    statement: The repair comes from the true result's patch, and not from any disturbance.
    source: Paper 1, §4.2, Figure 9
    evidence: controls
    paper: Not tested
    probe: param-sin
    ours: true
    measure: Lead in errors fixed over the better of a random patch and another result's
    unit: points
    reproduced: 0
    min_n: 30
    decided_by: More errors.
  - id: sinusoids-steer-better
    statement: A sinusoidal patch repairs more than other ways of supplying the answer.
    source: Paper 1, §4.2, Figure 9
    evidence: controls
    paper: Not tested
    probe: param-sin
    ours: true
    measure: Lead in errors fixed over the better of two patches with the waves removed
    changed: Its rivals, the class mean and the unembedding row, held waves themselves.
    unit: points
    reproduced: 0
    min_n: 30
  - id: steering-without-the-answer
    statement: Steering towards the probe's own reading makes the model more accurate.
    source: Paper 1, §4.2, Figure 9
    evidence: controls
    paper: Not tested
    probe: param-sin
    ours: true
    measure: Change in accuracy over all test problems
    changed: Validation could not choose to leave the model alone.
    unit: points
    reproduced: 0
    min_n: 100
    decided_by: More validation problems, or a better probe. If validation chooses α = 0, there is no steering to test.
    central: true
  - id: dropping-helps
    statement: Dropping a layer that breaks right results makes the model more accurate.
    source: Paper 1, A.8, Figure 19
    evidence: dropped_layers
    paper: Better in four of six cases
    probe: param-sin
    measure: Mean change in accuracy over the early layers that break most
    unit: points
    reproduced: 0
    min_n: 100
    changed: It took the worst layers of all, which were late ones, where the paper's are early.
    decided_by: Probing and dropping early layers, on more problems.
