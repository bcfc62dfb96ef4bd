# Figures from Reddy, Schmidt, Ebner, Wiemerslage, Pinter and Tanner, "The Effect of Scripts and
# Formats on LLM Numeracy". They are the paper's measurements, not ours. Where we read a table
# differently from its text, `notes` says how and why.
version: 1
tables:
  formats:
    source: Table 2
    notes:
      - >-
        The paper swaps the decimal marker and the separator of F3, F4 and F5. We follow its
        examples and prompts.
      - >-
        The share is the percentage of unambiguous numbers, averaged over four pretraining corpora.
    columns: [format, decimal_marker, separator, grouping, share]
    rows:
      - [F1, period, comma, 3-3-3, 63.33]
      - [F2, comma, period, 3-3-3, 6.61]
      - [F3, comma, thin space, 3-3-3, 10.22]
      - [F4, period, thin space, 3-3-3, 8.25]
      - [F5, comma, apostrophe, 3-3-3, 2.08]
      - [F6, period, comma, 3-2-2, 9.51]
  large_models:
    source: Table 3
    notes:
      - >-
        The paper's translation averages (0.92, 0.89, 0.89, 0.77) disagree with its cells. We keep
        the cells, which give its stated correlation of 0.7022.
      - >-
        The accuracies imply 30 items a script for translation, where the text says 10.
    columns: [script, model, identification, translation]
    rows:
      - [Hindu-Arabic, Claude Sonnet 4.5, 1.0, null]
      - [Hindu-Arabic, GPT-4o, 1.0, null]
      - [Hindu-Arabic, Gemini 2.5 Pro, 1.0, null]
      - [Hindu-Arabic, Llama-3.3 70B, 1.0, null]
      - [Adlam, Claude Sonnet 4.5, 1.0, 1.0]
      - [Adlam, GPT-4o, 1.0, 1.0]
      - [Adlam, Gemini 2.5 Pro, 1.0, 1.0]
      - [Adlam, Llama-3.3 70B, 1.0, 0.0]
      - [Balinese, Claude Sonnet 4.5, 1.0, 1.0]
      - [Balinese, GPT-4o, 1.0, 1.0]
      - [Balinese, Gemini 2.5 Pro, 0.97, 0.97]
      - [Balinese, Llama-3.3 70B, 1.0, 1.0]
      - [Bengali, Claude Sonnet 4.5, 1.0, 1.0]
      - [Bengali, GPT-4o, 1.0, 1.0]
      - [Bengali, Gemini 2.5 Pro, 1.0, 1.0]
      - [Bengali, Llama-3.3 70B, 1.0, 1.0]
      - [Chinese, Claude Sonnet 4.5, 1.0, 1.0]
      - [Chinese, GPT-4o, 0.8, 0.8]
      - [Chinese, Gemini 2.5 Pro, 0.77, 0.37]
      - [Chinese, Llama-3.3 70B, 0.77, 0.2]
      - [Devanagari, Claude Sonnet 4.5, 1.0, 1.0]
      - [Devanagari, GPT-4o, 1.0, 1.0]
      - [Devanagari, Gemini 2.5 Pro, 1.0, 1.0]
      - [Devanagari, Llama-3.3 70B, 1.0, 1.0]
      - [Gujarati, Claude Sonnet 4.5, 1.0, 1.0]
      - [Gujarati, GPT-4o, 1.0, 1.0]
      - [Gujarati, Gemini 2.5 Pro, 1.0, 1.0]
      - [Gujarati, Llama-3.3 70B, 1.0, 1.0]
      - [Javanese, Claude Sonnet 4.5, 1.0, 1.0]
      - [Javanese, GPT-4o, 0.5, 0.5]
      - [Javanese, Gemini 2.5 Pro, 1.0, 1.0]
      - [Javanese, Llama-3.3 70B, 1.0, 1.0]
      - [Kannada, Claude Sonnet 4.5, 1.0, 1.0]
      - [Kannada, GPT-4o, 1.0, 1.0]
      - [Kannada, Gemini 2.5 Pro, 1.0, 1.0]
      - [Kannada, Llama-3.3 70B, 1.0, 1.0]
      - [Khmer, Claude Sonnet 4.5, 1.0, 1.0]
      - [Khmer, GPT-4o, 1.0, 1.0]
      - [Khmer, Gemini 2.5 Pro, 1.0, 1.0]
      - [Khmer, Llama-3.3 70B, 1.0, 1.0]
      - [Lao, Claude Sonnet 4.5, 1.0, 1.0]
      - [Lao, GPT-4o, 0.93, 0.93]
      - [Lao, Gemini 2.5 Pro, 0.87, 0.87]
      - [Lao, Llama-3.3 70B, 1.0, 1.0]
      - [Malayalam, Claude Sonnet 4.5, 1.0, 1.0]
      - [Malayalam, GPT-4o, 1.0, 1.0]
      - [Malayalam, Gemini 2.5 Pro, 1.0, 1.0]
      - [Malayalam, Llama-3.3 70B, 1.0, 1.0]
      - [Myanmar, Claude Sonnet 4.5, 1.0, 1.0]
      - [Myanmar, GPT-4o, 1.0, 1.0]
      - [Myanmar, Gemini 2.5 Pro, 0.77, 0.43]
      - [Myanmar, Llama-3.3 70B, 1.0, 0.0]
      - [N’ko, Claude Sonnet 4.5, 1.0, 1.0]
      - [N’ko, GPT-4o, 1.0, 1.0]
      - [N’ko, Gemini 2.5 Pro, 0.97, 0.97]
      - [N’ko, Llama-3.3 70B, 1.0, 1.0]
      - [Ol Chiki, Claude Sonnet 4.5, 1.0, 1.0]
      - [Ol Chiki, GPT-4o, 1.0, 1.0]
      - [Ol Chiki, Gemini 2.5 Pro, 0.5, 0.5]
      - [Ol Chiki, Llama-3.3 70B, 1.0, 1.0]
      - [Oriya, Claude Sonnet 4.5, 1.0, 1.0]
      - [Oriya, GPT-4o, 1.0, 1.0]
      - [Oriya, Gemini 2.5 Pro, 1.0, 1.0]
      - [Oriya, Llama-3.3 70B, 1.0, 1.0]
      - [Osmanya, Claude Sonnet 4.5, 0.07, 0.07]
      - [Osmanya, GPT-4o, 0.47, 0.47]
      - [Osmanya, Gemini 2.5 Pro, 0.97, 0.97]
      - [Osmanya, Llama-3.3 70B, 0.13, 0.13]
      - [Perso-Arabic, Claude Sonnet 4.5, 1.0, 0.67]
      - [Perso-Arabic, GPT-4o, 1.0, 1.0]
      - [Perso-Arabic, Gemini 2.5 Pro, 0.83, 1.0]
      - [Perso-Arabic, Llama-3.3 70B, 1.0, 1.0]
      - [Tamil, Claude Sonnet 4.5, 1.0, 1.0]
      - [Tamil, GPT-4o, 1.0, 1.0]
      - [Tamil, Gemini 2.5 Pro, 0.97, 1.0]
      - [Tamil, Llama-3.3 70B, 1.0, 1.0]
      - [Telugu, Claude Sonnet 4.5, 1.0, 1.0]
      - [Telugu, GPT-4o, 1.0, 1.0]
      - [Telugu, Gemini 2.5 Pro, 1.0, 1.0]
      - [Telugu, Llama-3.3 70B, 1.0, 1.0]
      - [Thai, Claude Sonnet 4.5, 1.0, 1.0]
      - [Thai, GPT-4o, 1.0, 1.0]
      - [Thai, Gemini 2.5 Pro, 1.0, 1.0]
      - [Thai, Llama-3.3 70B, 1.0, 1.0]
  small_models:
    source: Tables 8 and 9
    notes:
      - >-
        Llama-3.1 8B has the same figure for both tasks in all 20 scripts, so one column may be a
        copy of the other.
      - >-
        Thirty items cannot give the accuracy of 0.01 that Bloomz 7B has for Gujarati.
    columns: [script, model, identification, translation]
    rows:
      - [Adlam, Llama-3.1 8B, 0.0, 0.0]
      - [Adlam, Bloomz 7B, 0.0, 0.0]
      - [Adlam, Olmo-3 7B, 0.0, 0.0]
      - [Adlam, Qwen-3 4B, 0.0, 0.0]
      - [Adlam, Gemma-3 4B, 0.0, 0.0]
      - [Balinese, Llama-3.1 8B, 0.1, 0.1]
      - [Balinese, Bloomz 7B, 0.0, 0.0]
      - [Balinese, Olmo-3 7B, 0.0, 0.0]
      - [Balinese, Qwen-3 4B, 0.0, 0.0]
      - [Balinese, Gemma-3 4B, 0.1, 0.1]
      - [Bengali, Llama-3.1 8B, 0.5, 0.5]
      - [Bengali, Bloomz 7B, 0.1, 0.0]
      - [Bengali, Olmo-3 7B, 0.3, 0.1]
      - [Bengali, Qwen-3 4B, 0.03, 0.03]
      - [Bengali, Gemma-3 4B, 0.9, 0.9]
      - [Chinese, Llama-3.1 8B, 0.3, 0.3]
      - [Chinese, Bloomz 7B, 0.1, 0.0]
      - [Chinese, Olmo-3 7B, 0.1, 0.0]
      - [Chinese, Qwen-3 4B, 0.03, 0.03]
      - [Chinese, Gemma-3 4B, 0.47, 0.47]
      - [Devanagari, Llama-3.1 8B, 1.0, 1.0]
      - [Devanagari, Bloomz 7B, 0.03, 0.1]
      - [Devanagari, Olmo-3 7B, 0.5, 0.5]
      - [Devanagari, Qwen-3 4B, 0.0, 0.03]
      - [Devanagari, Gemma-3 4B, 1.0, 1.0]
      - [Gujarati, Llama-3.1 8B, 0.53, 0.53]
      - [Gujarati, Bloomz 7B, 0.01, 0.01]
      - [Gujarati, Olmo-3 7B, 0.0, 0.0]
      - [Gujarati, Qwen-3 4B, 0.0, 0.17]
      - [Gujarati, Gemma-3 4B, 0.43, 0.43]
      - [Javanese, Llama-3.1 8B, 0.2, 0.2]
      - [Javanese, Bloomz 7B, 0.0, 0.0]
      - [Javanese, Olmo-3 7B, 0.0, 0.0]
      - [Javanese, Qwen-3 4B, 0.0, 0.0]
      - [Javanese, Gemma-3 4B, 0.1, 0.1]
      - [Kannada, Llama-3.1 8B, 1.0, 1.0]
      - [Kannada, Bloomz 7B, 0.03, 0.03]
      - [Kannada, Olmo-3 7B, 0.1, 0.1]
      - [Kannada, Qwen-3 4B, 0.0, 0.0]
      - [Kannada, Gemma-3 4B, 0.0, 0.0]
      - [Khmer, Llama-3.1 8B, 1.0, 1.0]
      - [Khmer, Bloomz 7B, 0.0, 0.0]
      - [Khmer, Olmo-3 7B, 0.0, 0.0]
      - [Khmer, Qwen-3 4B, 0.1, 0.03]
      - [Khmer, Gemma-3 4B, 1.0, 1.0]
      - [Lao, Llama-3.1 8B, 1.0, 1.0]
      - [Lao, Bloomz 7B, 0.0, 0.0]
      - [Lao, Olmo-3 7B, 0.0, 0.0]
      - [Lao, Qwen-3 4B, 0.0, 0.0]
      - [Lao, Gemma-3 4B, 0.1, 0.0]
      - [Malayalam, Llama-3.1 8B, 1.0, 1.0]
      - [Malayalam, Bloomz 7B, 0.0, 0.0]
      - [Malayalam, Olmo-3 7B, 0.17, 0.03]
      - [Malayalam, Qwen-3 4B, 0.0, 0.0]
      - [Malayalam, Gemma-3 4B, 0.27, 0.27]
      - [Myanmar, Llama-3.1 8B, 0.67, 0.67]
      - [Myanmar, Bloomz 7B, 0.0, 0.0]
      - [Myanmar, Olmo-3 7B, 0.27, 0.0]
      - [Myanmar, Qwen-3 4B, 0.03, 0.03]
      - [Myanmar, Gemma-3 4B, 0.4, 0.4]
      - [N’ko, Llama-3.1 8B, 1.0, 1.0]
      - [N’ko, Bloomz 7B, 0.0, 0.0]
      - [N’ko, Olmo-3 7B, 0.0, 0.0]
      - [N’ko, Qwen-3 4B, 0.0, 0.0]
      - [N’ko, Gemma-3 4B, 0.0, 0.0]
      - [Ol Chiki, Llama-3.1 8B, 0.03, 0.03]
      - [Ol Chiki, Bloomz 7B, 0.0, 0.0]
      - [Ol Chiki, Olmo-3 7B, 0.0, 0.0]
      - [Ol Chiki, Qwen-3 4B, 0.0, 0.0]
      - [Ol Chiki, Gemma-3 4B, 0.17, 0.0]
      - [Oriya, Llama-3.1 8B, 1.0, 1.0]
      - [Oriya, Bloomz 7B, 0.0, 0.0]
      - [Oriya, Olmo-3 7B, 0.3, 0.0]
      - [Oriya, Qwen-3 4B, 0.0, 0.0]
      - [Oriya, Gemma-3 4B, 0.03, 0.03]
      - [Osmanya, Llama-3.1 8B, 0.0, 0.0]
      - [Osmanya, Bloomz 7B, 0.0, 0.0]
      - [Osmanya, Olmo-3 7B, 0.0, 0.0]
      - [Osmanya, Qwen-3 4B, 0.0, 0.0]
      - [Osmanya, Gemma-3 4B, 0.1, 0.1]
      - [Perso-Arabic, Llama-3.1 8B, 0.4, 0.4]
      - [Perso-Arabic, Bloomz 7B, 0.17, 0.0]
      - [Perso-Arabic, Olmo-3 7B, 0.3, 0.0]
      - [Perso-Arabic, Qwen-3 4B, 0.0, 0.0]
      - [Perso-Arabic, Gemma-3 4B, 0.77, 0.77]
      - [Tamil, Llama-3.1 8B, 1.0, 1.0]
      - [Tamil, Bloomz 7B, 0.0, 0.0]
      - [Tamil, Olmo-3 7B, 0.0, 0.0]
      - [Tamil, Qwen-3 4B, 0.0, 0.0]
      - [Tamil, Gemma-3 4B, 0.47, 0.0]
      - [Telugu, Llama-3.1 8B, 0.83, 0.83]
      - [Telugu, Bloomz 7B, 0.03, 0.0]
      - [Telugu, Olmo-3 7B, 0.17, 0.0]
      - [Telugu, Qwen-3 4B, 0.0, 0.0]
      - [Telugu, Gemma-3 4B, 0.27, 0.0]
      - [Thai, Llama-3.1 8B, 0.97, 0.97]
      - [Thai, Bloomz 7B, 0.0, 0.0]
      - [Thai, Olmo-3 7B, 0.03, 0.0]
      - [Thai, Qwen-3 4B, 0.03, 0.03]
      - [Thai, Gemma-3 4B, 0.93, 0.93]
  script_effects:
    source: Table 4
    notes:
      - >-
        Log-odds relative to Hindu-Arabic, addition and digits_only. Where p_is_bound is true, the
        paper says only that p is below this value.
      - >-
        The paper left out Gemini 2.5 Pro, and Adlam, Osmanya, N’ko, Balinese and Javanese, for
        their low accuracy.
      - >-
        Its text ranks the native prompt above the native operator alone; this table does not.
    columns: [term, label, estimate, p, p_is_bound]
    rows:
      - [(Intercept), Intercept, 1.276, 0.0965, false]
      - [total_digits, Operand digits, -0.027, 0.098, false]
      - [operationsubtraction, Subtraction, -0.082, 0.778, false]
      - [operationmultiplication, Multiplication, -1.136, 0.022, false]
      - [operationdivision, Division, -0.035, 0.904, false]
      - [tokens_per_digit, Tokens per digit, -0.198, 1.0e-8, true]
      - [systemBengali, Bengali, -2.189, 1.0e-8, true]
      - [systemChinese, Chinese, -3.544, 1.0e-8, true]
      - [systemDevanagari, Devanagari, -1.995, 1.0e-8, true]
      - [systemGujarati, Gujarati, -2.692, 1.0e-8, true]
      - [systemKannada, Kannada, -2.02, 1.0e-8, true]
      - [systemKhmer, Khmer, -2.01, 1.0e-8, true]
      - [systemLao, Lao, -2.747, 1.0e-8, true]
      - [systemMalayalam, Malayalam, -3.118, 1.0e-8, true]
      - [systemMyanmar, Myanmar, -2.335, 1.0e-8, true]
      - [systemOl Chiki, Ol Chiki, -3.09, 1.0e-8, true]
      - [systemOriya, Oriya, -2.63, 1.0e-8, true]
      - [systemPerso-Arabic, Perso-Arabic, -1.287, 1.0e-8, true]
      - [systemTamil, Tamil, -3.406, 1.0e-8, true]
      - [systemTelugu, Telugu, -2.794, 1.0e-8, true]
      - [systemThai, Thai, -2.233, 1.0e-8, true]
      - [strategyexpr_native, Native operator, 0.369, 1.0e-8, true]
      - [strategyprompt_native, Native prompt, 0.238, 1.0e-8, true]
      - [strategyprompt_native_mapping, Native prompt and mapping, 0.581, 1.0e-8, true]
  format_effects:
    source: Table 6
    notes:
      - >-
        Log-odds relative to F1, addition and any_output. Where p_is_bound is true, the paper says
        only that p is below this value.
      - >-
        Division's printed p-value, below 1e-8, is left empty. It would need a standard error over
        12 times smaller than subtraction's, and the text calls both effects small.
      - >-
        The text calls the Indian format (F6) the second hardest, under the name F3, while this
        table puts F3 just below F6. Their order is unsettled.
    columns: [term, label, estimate, p, p_is_bound]
    rows:
      - [(Intercept), Intercept, 3.349, 1.0e-8, true]
      - [total_digits, Operand digits, -0.154, 1.0e-8, true]
      - [operationsubtraction, Subtraction, -0.230, 0.196, false]
      - [operationmultiplication, Multiplication, -2.951, 1.0e-8, true]
      - [operationdivision, Division, -0.083, null, false]
      - [tokens_per_digit, Tokens per digit, -0.514, 1.0e-8, true]
      - [systemF2, F2, -2.259, 1.0e-8, true]
      - [systemF3, F3, -1.460, 1.0e-8, true]
      - [systemF4, F4, -0.991, 1.0e-8, true]
      - [systemF5, F5, -1.278, 1.0e-8, true]
      - [systemF6, F6, -1.342, 1.0e-8, true]
      - [strategysame_format, Same format, -0.793, 1.0e-8, true]
      - [strategyformat_hint, Same format with hint, -0.075, 0.049, false]
      - [strategyfew_shot, Same format with examples, 1.694, 1.0e-8, true]
  models:
    source: Table 7
    notes:
      - >-
        The paper calls a model large from 70 billion parameters. The sizes of closed models are not
        public.
    columns: [model, name, billions, open_weights, group]
    rows:
      - [Claude Sonnet 4.5, claude-sonnet-4-5, null, false, large]
      - [GPT-4o, gpt-4o-2024-08-06, null, false, large]
      - [Gemini 2.5 Pro, gemini-2.5-pro, null, false, large]
      - [Llama-3.3 70B, Llama-3.3-70B-Instruct, 70, true, large]
      - [Llama-3.1 8B, Llama-3.1-8B-Instruct, 8, true, small]
      - [Olmo-3 7B, Olmo-3-7B-Instruct, 7, true, small]
      - [Bloomz 7B, bloomz-7b1, 7, true, small]
      - [Gemma-3 4B, gemma-3-4b-it, 4, true, small]
      - [Qwen-3 4B, Qwen3-4B-Instruct-2507, 4, true, small]
  languages:
    source: Table 10
    notes: []
    columns: [script, language]
    rows:
      - [Hindu-Arabic, English]
      - [Adlam, Fulani]
      - [Balinese, Balinese]
      - [Bengali, Bengali]
      - [Chinese, Mandarin]
      - [Devanagari, Hindi]
      - [Gujarati, Gujarati]
      - [Javanese, Javanese]
      - [Kannada, Kannada]
      - [Khmer, Khmer]
      - [Lao, Lao]
      - [Malayalam, Malayalam]
      - [Myanmar, Burmese]
      - [N’ko, Maninka]
      - [Ol Chiki, Santali]
      - [Oriya, Odiya]
      - [Osmanya, Somali]
      - [Perso-Arabic, Persian]
      - [Tamil, Tamil]
      - [Telugu, Telugu]
      - [Thai, Thai]
