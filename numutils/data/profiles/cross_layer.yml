full:
  models: [openai-community/gpt2, EleutherAI/pythia-70m]
  n_train: 9600
  n_test: 2400
  n_blocks: 12
  slow_components: true
  steps: 20000
  learning_rate: 0.0001
paper:
  model: meta-llama/Llama-3.2-1B
  models:
    - meta-llama/Llama-3.2-3B
    - meta-llama/Llama-3.1-8B
    - allenai/OLMo-2-0425-1B
    - allenai/OLMo-2-1124-7B
    - microsoft/phi-4
  contexts: ["hf:meta-math/MetaMathQA#query", "hf:deepmind/aqua_rat:raw#question"]
  probe: param-sin
  n_train: 24000
  n_test: 2400
  n_slow_layers: 15
  n_blocks: 16
  steps: 20000
  learning_rate: 0.0001
