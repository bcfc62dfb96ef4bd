full:
  operations: [addition, subtraction, multiplication, division]
  n_top_layers: 1000 # Every layer.
  blocks_above: [1, 2, 4, 6, 8]
  alphas: [0.1, 0.2, 0.35, 0.5, 0.8]
  n_train: 2000
  n_validation: 400
  n_test: 800
  probe_steps: 2000
  patch_steps: 1000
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
  probe_steps: 30000
  probe_rate: 0.0001
  standardise: false
  softmax_over_all: true
  sin_penalty: 0.001
  param_sin_width: 2000
  patch_steps: 200000
  constrain_patches: false
