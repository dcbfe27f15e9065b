# The paper's Table 4: every method, negative to gray, on its ten task pairs.
preset: cpu  # `--set preset=paper` on a GPU

tasks:  # downloads MNIST, Fashion-MNIST, EMNIST (0.6 GB) and NIST SD19 (1 GB)
  - {interest: mnist, irrelevant: fashion-mnist, source: negative, target: gray}
  - {interest: mnist, irrelevant: nist, source: negative, target: gray}
  - {interest: mnist, irrelevant: emnist, source: negative, target: gray}
  - {interest: fashion-mnist, irrelevant: mnist, source: negative, target: gray}
  - {interest: fashion-mnist, irrelevant: nist, source: negative, target: gray}
  - {interest: fashion-mnist, irrelevant: emnist, source: negative, target: gray}
  - {interest: nist, irrelevant: mnist, source: negative, target: gray}
  - {interest: nist, irrelevant: fashion-mnist, source: negative, target: gray}
  - {interest: emnist, irrelevant: mnist, source: negative, target: gray}
  - {interest: emnist, irrelevant: fashion-mnist, source: negative, target: gray}

search:
  method: [source_only, zdda, cocogan, zdda_dc, ctcc, shift_transfer, randconv, translate, ceiling]
sampler: grid
