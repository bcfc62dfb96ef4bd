full:
  target_model: EleutherAI/pythia-410m
  source_model: openai-community/gpt2
  n_sentences: 16
  n_permutations: 9999
  scripts: [Perso-Arabic, Devanagari, Bengali, Thai, Chinese, Tamil, Khmer, Adlam]
  formats: &every_format [F2, F3, F4, F5, F6]
  script_strategies: &script_help [script_hint, expr_native, prompt_native, prompt_native_mapping]
  format_strategies: &format_help [format_hint, few_shot]
  n_prompted: 5
  n_script_items: 60 # As in the scripts chapter, so that its replies are reused.
  n_format_items: 90
  max_script_tokens: 16
  max_format_tokens: 24
  n_patches: 150
  patch_depths: &eighths [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875]
paper:
  # Neither paper has this chapter. These are two of paper 1's models, and one of paper 2's.
  model: meta-llama/Llama-3.1-8B-Instruct
  source_model: meta-llama/Llama-3.2-1B
  target_model: allenai/OLMo-2-0425-1B
  n_anchors: [10, 25, 50, 100, 200, 400, 800]
  n_sentences: 16
  n_permutations: 9999
  scripts:
    [Perso-Arabic, Devanagari, Bengali, Khmer, Gujarati, Oriya, Malayalam, Myanmar, Telugu, Thai,
     Chinese, Kannada, N’ko, Tamil, Lao, Ol Chiki, Adlam, Balinese, Javanese, Osmanya]
  formats: *every_format
  script_strategies: *script_help
  format_strategies: *format_help
  n_prompted: 20
  script_tier: paper
  format_tier: paper
  n_script_items: 336
  n_format_items: 336
  style: paper
  max_script_tokens: 96
  max_format_tokens: 96
  n_patches: 1000
  patch_depths: *eighths
