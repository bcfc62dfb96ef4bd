full:
  models:
    - EleutherAI/pythia-70m
    - EleutherAI/pythia-410m
    - openai-community/gpt2
    - openai-community/gpt2-medium
    - distilbert/distilgpt2
    - FacebookAI/roberta-base
    - google-bert/bert-base-multilingual-cased
  n_shuffles: 5
  steps: 2000
  learning_rate: 0.001
  features: 64
paper:
  model: meta-llama/Llama-3.2-1B
  models:
    - meta-llama/Llama-3.2-3B
    - meta-llama/Llama-3.1-8B
    - allenai/OLMo-2-0425-1B
    - allenai/OLMo-2-1124-7B
    - allenai/OLMo-2-1124-13B
  steps: 20000
  learning_rate: 0.0001
  features: 128  # These probes train on the CPU, where thousands of features would take days.
