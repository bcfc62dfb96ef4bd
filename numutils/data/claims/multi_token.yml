- id: previous-piece
  statement: From a long number's last token, the paper's probe reads the piece before almost perfectly.
  source: Paper 1, §4.1, Figure 6
  evidence: figure_6
  paper: 99% at offset −1 (Llama 3.2 1B)
  probe: param-sin
  measure: Accuracy at offset −1 on unseen values
  reproduced: 0.9
  partly: 0.5
  min_n: 80
- id: previous-piece-spectral
  statement: A probe that may use waves of any period reads the previous piece almost perfectly.
  source: Paper 1, §4.1, Figure 6
  evidence: figure_6
  paper: Not tested
  probe: spectral
  ours: true
  measure: Accuracy at offset −1 on unseen values
  reproduced: 0.9
  partly: 0.5
  min_n: 80
- id: pieces-fade
  statement: Pieces far back in a number can no longer be read.
  source: Paper 1, §4.1, Figure 6
  evidence: figure_6
  paper: Close to zero at offset −5
  probe: param-sin
  measure: Accuracy at offset −5 on unseen values
  direction: below
  reproduced: 0.05
  partly: 0.2
  min_n: 80
- id: lens-underestimates
  statement: A tuned lens finds far less of the earlier pieces than a sinusoidal probe does.
  source: Paper 1, §4.1, Figure 6
  evidence: figure_6
  paper: About 50% for the lens, against 99%
  probe: param-sin
  measure: Lead of the probe over the lens at offset −1, on unseen values
  unit: points
  reproduced: 0.25
  partly: 0
  min_n: 80
- id: words-reach-further
  statement: Through a tuned lens, earlier words stay readable for longer than earlier numbers.
  source: Paper 1, §4.1, Figure 6
  evidence: figure_6
  paper: Words up to five tokens back, numbers up to two
  probe: tuned lens
  measure: Lead of words over numbers at offsets −3 to −5, on classes seen in training
  unit: points
  reproduced: 0
  min_n: 80
