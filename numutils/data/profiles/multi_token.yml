full:
  max_layers: 100  # More than the model has: every layer.
  n_train: 6000
  n_test: 1000
  steps: 10000
  learning_rate: 0.0005
  lens_learning_rate: 0.0005
paper:
  model: meta-llama/Llama-3.2-1B
  contexts:  # The months that the authors' code reads.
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
  max_layers: 100
  n_slow_layers: 100
  n_train: 21150  # As many long numbers as the authors' code draws.
  n_test: 1000
  steps: 10000
  learning_rate: 0.0005
  lens_learning_rate: 0.0005
  standardise: false
