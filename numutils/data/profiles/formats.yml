full:
  models: [HuggingFaceTB/SmolLM2-135M-Instruct]
  formats: &every_format [F2, F3, F4, F5, F6]
  n_items: 150
  max_new_tokens: 24
  protocol_formats: *every_format
  protocol_strategies: &every_strategy [any_output, same_format, format_hint, few_shot]
  n_protocol_items: 24
  max_protocol_tokens: 48
paper:
  # The paper's nine models (its Table 7). Serve the 70B one yourself, as with `vllm serve`.
  # `--dry-run` counts the requests, and a run refuses to pay for them until you raise
  # `max_requests`.
  model: claude-sonnet-4-5
  models:
    - gpt-4o-2024-08-06
    - gemini-2.5-pro
    - meta-llama/Llama-3.3-70B-Instruct
    - meta-llama/Llama-3.1-8B-Instruct
    - allenai/Olmo-3-7B-Instruct
    - bigscience/bloomz-7b1
    - google/gemma-3-4b-it
    - Qwen/Qwen3-4B-Instruct-2507
  endpoint:
    claude-sonnet-4-5: https://api.anthropic.com/v1
    gpt-4o-2024-08-06: https://api.openai.com/v1
    gemini-2.5-pro: https://generativelanguage.googleapis.com/v1beta/openai
    meta-llama/Llama-3.3-70B-Instruct: http://localhost:8000/v1
  tokenizer_of:
    meta-llama/Llama-3.3-70B-Instruct: meta-llama/Llama-3.3-70B-Instruct
  formats: *every_format
  tier: paper
  operations: [addition, subtraction, multiplication, division]
  n_items: 336
  style: paper
  prefill: ""
  temperature: 0.3
  max_new_tokens: 512
  protocol_formats: *every_format
  protocol_strategies: *every_strategy
  n_protocol_items: 336
  max_protocol_tokens: 512
