full:
  max_layers: 100  # More than the model has: every layer.
  n_train: 6000
  n_test: 1000
  steps: 10000
  learning_rate: 0.0005
  lens_learning_rate: 0.0005
paper:
  model: meta-llama/Llama-3.2-1B
  contexts: ["hf:RealTimeData/bbc_news_alltime:2025-01#content"]
  max_layers: 100
  n_slow_layers: 100
  n_train: 6000
  n_test: 1000
  steps: 10000
  learning_rate: 0.0005
  lens_learning_rate: 0.0005
  standardise: false
