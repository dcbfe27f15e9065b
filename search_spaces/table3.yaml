# The paper's Table 3: every method, color to gray, on its ten task pairs.
preset: cpu  # `--set preset=paper` on a GPU

tasks:  # downloads MNIST, Fashion-MNIST, EMNIST (0.6 GB) and NIST SD19 (1 GB)
  - {interest: mnist, irrelevant: fashion-mnist, source: color, target: gray}
  - {interest: mnist, irrelevant: nist, source: color, target: gray}
  - {interest: mnist, irrelevant: emnist, source: color, target: gray}
  - {interest: fashion-mnist, irrelevant: mnist, source: color, target: gray}
  - {interest: fashion-mnist, irrelevant: nist, source: color, target: gray}
  - {interest: fashion-mnist, irrelevant: emnist, source: color, target: gray}
  - {interest: nist, irrelevant: mnist, source: color, target: gray}
  - {interest: nist, irrelevant: fashion-mnist, source: color, target: gray}
  - {interest: emnist, irrelevant: mnist, source: color, target: gray}
  - {interest: emnist, irrelevant: fashion-mnist, source: color, target: gray}

search:
  method: [source_only, zdda, cocogan, zdda_dc, ctcc, shift_transfer, randconv, translate, ceiling]
sampler: grid
