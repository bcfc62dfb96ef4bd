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
  # 570,000 of the paper's 700,000 texts (its Table 3), in the columns that the authors' code reads.
  # The other five sets need a loading script, a git clone or two columns joined.
  contexts:
    - hf:meta-math/MetaMathQA#original_question
    - hf:ucinlp/drop#passage
    - hf:deepmind/aqua_rat:raw#question
  probe: param-sin
  n_train: 100000  # The authors draw this many texts, and read every number in each.
  n_test: 4096
  n_slow_layers: 15
  n_blocks: 16
  steps: 20000
  learning_rate: 0.0001
