full:
  models:
    - EleutherAI/pythia-70m
    - EleutherAI/pythia-410m
    - openai-community/gpt2
    - openai-community/gpt2-medium
    - distilbert/distilgpt2
    - FacebookAI/roberta-base
    - google-bert/bert-base-multilingual-cased
  n_resamples: 1000
paper:
  model: meta-llama/Llama-3.2-1B
  models:
    - meta-llama/Llama-3.2-3B
    - meta-llama/Llama-3.1-8B
    - allenai/OLMo-2-0425-1B
    - allenai/OLMo-2-1124-7B
    - allenai/OLMo-2-1124-13B
    - microsoft/phi-4
    - microsoft/Phi-4-mini-instruct
  n_resamples: 1000
