# The paper's Table 1: every method, gray to color, on its ten task pairs.
preset: cpu  # `--set preset=paper` on a GPU

tasks:  # downloads MNIST, Fashion-MNIST, EMNIST (0.6 GB) and NIST SD19 (1 GB)
  - {interest: mnist, irrelevant: fashion-mnist, source: gray, target: color}
  - {interest: mnist, irrelevant: nist, source: gray, target: color}
  - {interest: mnist, irrelevant: emnist, source: gray, target: color}
  - {interest: fashion-mnist, irrelevant: mnist, source: gray, target: color}
  - {interest: fashion-mnist, irrelevant: nist, source: gray, target: color}
  - {interest: fashion-mnist, irrelevant: emnist, source: gray, target: color}
  - {interest: nist, irrelevant: mnist, source: gray, target: color}
  - {interest: nist, irrelevant: fashion-mnist, source: gray, target: color}
  - {interest: emnist, irrelevant: mnist, source: gray, target: color}
  - {interest: emnist, irrelevant: fashion-mnist, source: gray, target: color}

search:
  method: [source_only, zdda, cocogan, zdda_dc, ctcc, shift_transfer, randconv, translate, ceiling]
sampler: grid
