# Model-written prompts for the steering chapter. The first of each list has the paper's form and
# is used for validation and testing; probes are trained on the others. None starts with an
# operand, because a model treats its first token unlike any other.
addition:
  - The result of {a} + {b} is
  - The sum of {a} and {b} is
  - "Calculate: {a} + {b} ="
  - We know that {a} plus {b} equals
subtraction:
  - The result of {a} - {b} is
  - The value of {a} - {b} is
  - "Calculate: {a} - {b} ="
  - We know that {a} minus {b} equals
multiplication:
  - The result of {a} * {b} is
  - The product of {a} and {b} is
  - "Calculate: {a} * {b} ="
  - We know that {a} times {b} equals
division: &division
  - The result of {a} / {b} is
  - The value of {a} / {b} is
  - "Calculate: {a} / {b} ="
  - We know that {a} divided by {b} equals
long division: *division
three terms:
  - The result of {a} + {b} + {c} is
  - The sum of {a}, {b} and {c} is
  - "Calculate: {a} + {b} + {c} ="
  - We know that {a} plus {b} plus {c} equals
