full:
  models: [HuggingFaceTB/SmolLM2-135M-Instruct]
  scripts: &every_script
    [Perso-Arabic, Devanagari, Bengali, Khmer, Gujarati, Oriya, Malayalam, Myanmar, Telugu, Thai,
     Chinese, Kannada, N’ko, Tamil, Lao, Ol Chiki, Adlam, Balinese, Javanese, Osmanya]
  strategies: &every_strategy [script_hint, expr_native, prompt_native, prompt_native_mapping]
  n_items: 60
  n_reading_items: 30
  max_new_tokens: 16
  n_longer: 60
  longer_by: 8
  protocol_scripts: *every_script
  n_protocol_items: 32
  max_protocol_tokens: 72 # the longest answers, at four tokens a digit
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
  scripts: *every_script
  strategies: *every_strategy
  tier: paper
  n_items: 336
  n_reading_items: 30
  style: paper
  prefill: ""
  any_script: false
  temperature: 0.7
  max_new_tokens: 512
  longer_by: 2 # BLOOMZ was trained on 2,048 tokens at a time.
  protocol_scripts: *every_script
  n_protocol_items: 336
  max_protocol_tokens: 512
